#include "verdict/function_model.hpp"

#include <algorithm>

namespace talweg {
namespace {

/// The weights of a network are all of one kind, though some happen to be small. So a variable is
/// given the typical size, as far as its difference step then stays small beside its own.
Vector evened_sizes(const Evaluator& evaluator, const Vector& x) {
  constexpr double kLongestStep = 1e-2;  // Of a variable's own size.
  Vector lengths = evaluator.path().positive_lengths(x);
  const double typical = root_mean_square(lengths.array());
  // What has left zero only by rounding has no size of its own.
  const auto is_still_zero =
      evaluator.path().start().array() == 0 && lengths.array() < kNoMove * typical;
  lengths = is_still_zero.select(std::min(typical, 1.0), lengths);
  const double most = std::max(1.0, kLongestStep / evaluator.difference_step());
  return lengths.cwiseMax(typical).cwiseMin(most * lengths);
}

}  // namespace

FunctionModel::FunctionModel(Evaluator& evaluator, FunctionObjective& function, Point& point)
    : sizes(evened_sizes(evaluator, point.x)) {
  constexpr Index kLeastVectors = 10;
  const Objective::Traits& traits = evaluator.traits();
  const Index vectors = std::max<Index>(kLeastVectors, evaluator.path().steps());
  // A Hessian costs n gradients, or n/4 central ones if it comes from values.
  const Index cost = traits.gradient_is_estimated ? traits.size / 4 : traits.size;
  const bool is_dense =
      traits.has_few_variables() && (cost <= vectors || function.brings_hessian());

  function.update_noise(point);
  const FunctionObjective::Stencil stencil =
      function.sharpen(point, is_dense ? Need::hessian : Need::gradient);
  is_smooth = stencil.is_smooth && point.usable();
  if (!point.usable()) return;
  const bool is_from_values = traits.gradient_is_estimated;
  const Vector units = is_from_values ? stencil.steps / evaluator.difference_step() : sizes;
  if (is_dense) {
    if (!point.has(Need::hessian)) evaluator.estimate_hessian(point, sizes);
    point.hessian.zero_what_is_not_finite();
    const Vector scale = is_from_values ? units.cwiseInverse() : natural_scale(evaluator, point);
    quadratic = decomposed_model(evaluator, point, scale, evaluator.free_variables(point));
  } else {
    quadratic = krylov_model(evaluator, point, units, vectors);
  }
  if (is_from_values) {
    // Each entry has the noise of four values, and a random matrix has a norm of 2 sqrt(n).
    const double entry = 2 * point.noise / std::pow(evaluator.difference_step(), 2);
    const double largest = quadratic.is_empty() ? 0 : quadratic.curvatures.cwiseAbs().maxCoeff();
    quadratic.resolution = kStepForEstimatedGradient * largest + entry * std::sqrt(traits.size);
  }

  constexpr double kRounding = 1e-12;  // Of the function's scale.
  double scale = std::abs(point.value);
  for (Index k = 0; k < quadratic.curvatures.size(); ++k) {
    const double unit = unit_length(quadratic.directions.col(k));
    // Noise may be all that the model shows, and then its curvature is no scale.
    if (is_smooth) scale = std::max(scale, quadratic.curvatures(k) * unit * unit);
  }
  is_noisy = is_smooth ? point.noise > kRounding * scale : function.relative_noise() > 0;
}

}  // namespace talweg
