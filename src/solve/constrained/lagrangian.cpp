#include "solve/constrained/lagrangian.hpp"

namespace talweg {
namespace {

Vector stacked(const Vector& first, const Vector& second) {
  Vector both(first.size() + second.size());
  both << first, second;
  return both;
}

}  // namespace

Box all_limits(const Evaluator& evaluator) {
  const Box bounds = evaluator.box().written_out(evaluator.traits().size);
  const Box& limits = evaluator.constraints().limits();
  return {stacked(bounds.low, limits.low), stacked(bounds.high, limits.high)};
}

Vector levels_of(const Point& point) { return stacked(point.x, point.constraints.values); }

Need need_for_curvature(const Objective::Traits& traits) {
  if (traits.has_factor && (traits.quadratic || !traits.has_hessian)) return Need::factor;
  return Need::hessian;
}

Vector lagrangian_gradient(const Point& point, const Vector& multipliers) {
  return point.gradient + transposed_times(point.constraints.slopes, multipliers, point.x.size());
}

Triplets lagrangian_hessian(const Evaluator& evaluator, const Point& point,
                            const Vector& multipliers) {
  Triplets hessian = entries_of(point.has(Need::hessian) ? point.hessian : point.factor);
  const Constraints& constraints = evaluator.constraints();
  const Vector sizes = constraints.has_hessian() ? Vector() : Units(evaluator, point).variables;
  constraints.add_hessian(point.x, evaluator.box(), sizes, multipliers, hessian);
  return hessian;
}

double lagrangian_noise(const Point& point, const Vector& multipliers, const Triplets& hessian) {
  // Where the slopes vanish, the last bits of the variables still count in the second order.
  const Vector last_bits = kLastBits * point.x.cwiseAbs();
  // Redundant constraints may have huge multipliers that cancel, and those must not excuse a slope.
  constexpr double kMostShare = 1e-9;
  constexpr double kOverNoise = 4;  // Two values are compared, and each estimate may be low.
  const double of_constraints =
      std::min(kOverNoise * multipliers.cwiseAbs().dot(point.constraints.noise),
               kMostShare * point.gradient.cwiseProduct(point.x).lpNorm<1>());
  return least_measurable(point) + of_constraints +
         last_bits.dot(symmetric_times(magnitudes(hessian), last_bits));
}

}  // namespace talweg
