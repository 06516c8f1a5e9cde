#include "verdict/function_model.hpp"

#include <algorithm>

namespace talweg {
namespace {

/// The weights of a network are all of one kind, though some happen to be small. So a variable is
/// given the typical size, as far as its difference step then stays small beside its own.
Vector evened_sizes(const Evaluator& evaluator, const Vector& x) {
  constexpr double kLongestStep = 1e-2;  // Of a variable's own size.
  Vector lengths = evaluator.path().scales(x);
  const double typical = root_mean_square(lengths.array());
  // What has left zero only by rounding has no size of its own.
  const auto is_still_zero =
      evaluator.path().start().array() == 0 && lengths.array() < kNoMove * typical;
  lengths = is_still_zero.select(std::min(typical, 1.0), lengths);
  const double most = std::max(1.0, kLongestStep / evaluator.difference_step());
  return lengths.cwiseMax(typical).cwiseMin(most * lengths);
}

/// A variable with no curvature of its own has a long step. Even a slight share of that in a
/// direction would lead off the model, so it gets one as short as the others.
Vector evened_steps(const Vector& steps, const Vector& sizes, const Point& point) {
  if (!point.has(Need::hessian)) return steps;
  const auto is_flat = point.hessian.border().diagonal().array() == 0;
  const double share = is_flat.select(kInfinity, steps.array() / sizes.array()).minCoeff();
  return is_flat.select(steps.cwiseMin(share * sizes), steps);
}

/// Between two kinks a function may be linear. Newton's step then sees nothing to gain along a
/// variable, though it has a clear slope.
bool has_linear_slope(const Evaluator& evaluator, const Point& point, const Vector& steps) {
  const Eigen::ArrayXd falls =
      evaluator.box().unblocked(point.x, -point.gradient).cwiseProduct(steps).array().abs();
  const auto is_flat = point.hessian.border().diagonal().array() == 0;
  return (is_flat && falls > kWellAboveNoise * least_measurable(point)).any();
}

/// For a Hessian from values, in which the noise of one value makes an entry of this size.
void set_resolution(QuadraticModel& model, double entry_noise) {
  // Each entry has the noise of four values, and a random matrix has a norm of 2 sqrt(n).
  const double of_noise = 2 * entry_noise * std::sqrt(model.directions.rows());
  const double largest = model.is_empty() ? 0 : model.curvatures.cwiseAbs().maxCoeff();
  model.resolution = kStepForEstimatedGradient * largest + of_noise;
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
  const Vector units = is_from_values
                           ? evened_steps(stencil.steps, sizes, point) / evaluator.difference_step()
                           : sizes;
  if (is_dense) {
    if (!point.has(Need::hessian)) evaluator.estimate_hessian(point, sizes);
    point.hessian.zero_what_is_not_finite();
    if (is_from_values && has_linear_slope(evaluator, point, stencil.steps)) is_smooth = false;
    const Vector scale = is_from_values ? units.cwiseInverse() : natural_scale(evaluator, point);
    quadratic = decomposed_model(evaluator, point, scale, evaluator.free_variables(point));
  } else {
    quadratic = krylov_model(evaluator, point, units, vectors);
  }
  if (is_from_values) {
    const double entry_noise = point.noise / std::pow(evaluator.difference_step(), 2);
    set_resolution(quadratic, entry_noise);
  }

  // Beside a far start, even loud noise looks like rounding. So it is also held against the rise
  // over a unit length in the weakest direction that is resolved.
  constexpr double kRounding = 1e-12;
  is_noisy = function.relative_noise() > 0;
  if (const Index weakest = quadratic.first_positive(); weakest < quadratic.curvatures.size()) {
    const double unit = unit_length(quadratic.directions.col(weakest));
    const double scale =
        std::max(std::abs(point.value), quadratic.curvatures(weakest) * unit * unit);
    is_noisy |= is_smooth && point.noise > kRounding * scale;
  }

  // One unresolved direction can be followed as a valley, but several may hide another among them.
  constexpr int kMostRounds = 6;  // Each resolves curvature that is some thirty times weaker.
  const bool may_refine = is_noisy && is_smooth && is_from_values && is_dense;
  for (int round = 0; may_refine && round < kMostRounds && quadratic.first_positive() > 1;
       ++round) {
    if (!measure_along_principal_axes(evaluator, point)) break;
  }
}

Vector FunctionModel::reach(double rise) const {
  const Index count = quadratic.curvatures.size() - quadratic.first_positive();
  const Vector squares = 2 * rise * quadratic.curvatures.tail(count).cwiseInverse();
  return (quadratic.directions.rightCols(count).cwiseAbs2() * squares).cwiseSqrt();
}

bool FunctionModel::measure_along_principal_axes(Evaluator& evaluator, Point& point) {
  // Calibration begins at a thousandth of each axis, and may go to half of it.
  constexpr double kClearBend = 100;  // Times the noise.
  constexpr double kAxisOverStep = 1000;
  constexpr double kLongestAxis = 1e4;  // Of the variables' sizes.
  Matrix axes = quadratic.directions;
  for (Index k = 0; k < axes.cols(); ++k) {
    const double curvature = std::max(quadratic.curvatures(k), quadratic.resolution);
    const double step = std::sqrt(kClearBend * point.noise / curvature);
    axes.col(k) *= std::min(kAxisOverStep * step, kLongestAxis * unit_length(axes.col(k)));
  }
  const detail::ScalarFunction along_axes{[&](detail::Input moves) {
    const Vector x = point.x + axes * to_vector(moves);
    return evaluator.box().project(x) == x ? evaluator.evaluate(x, Need::value).value : kNaN;
  }};
  const Box everywhere;
  Point origin{.x = Vector::Zero(axes.cols()), .value = point.value, .noise = point.noise};
  FunctionObjective rotated(along_axes, origin.x, everywhere, std::nullopt);
  const Vector steps = rotated.sharpen(origin, Need::hessian).steps;
  if (!origin.usable() || !origin.hessian.is_finite()) return false;

  const Spectrum spectrum =
      symmetric_spectrum(steps.asDiagonal() * origin.hessian.border() * steps.asDiagonal());
  quadratic.directions = axes * steps.asDiagonal() * spectrum.vectors;
  quadratic.curvatures = spectrum.values;
  set_resolution(quadratic, point.noise);
  // The slopes along the axes are far more precise than those along the variables.
  const Vector unit_axes = column_norms(axes).cwiseInverse();
  point.gradient += solve_least_squares(
      (axes * unit_axes.asDiagonal()).transpose(),
      unit_axes.cwiseProduct(origin.gradient - axes.transpose() * point.gradient));
  quadratic.slopes = quadratic.directions.transpose() * point.gradient;
  return true;
}

}  // namespace talweg
