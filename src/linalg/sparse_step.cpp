#include "linalg/sparse_step.hpp"

#include "support/random.hpp"

namespace talweg {
namespace {

/// Shares of the radius. Newton's method on the damping ends a little above its aim.
constexpr double kShortest = 0.5;
constexpr double kAim = 0.8;
constexpr double kLongest = 1.01;

/// The least damping that serves lies between these two.
struct Bracket {
  double low = -1;  ///< Negative until some damping has been too little.
  double high = kInfinity;

  [[nodiscard]] bool is_narrow() const { return high <= 4 * std::max(low, kLeastShift); }

  /// `proposed`, if that lies inside.
  [[nodiscard]] double next(double proposed) const {
    constexpr double kFirstDamping = 1e-4;  // As in Wächter and Biegler (2006), and so is the 8.
    if (proposed > std::max(low, kLeastShift) && proposed < high) return proposed;
    if (low < 0) return 0;
    if (std::isinf(high)) return low > 0 ? 8 * low : kFirstDamping;
    return low > 0 ? std::sqrt(low * high) : high / 100;
  }
};

/// The hard case of Moré and Sorensen (1983): the gradient has no part along the negative
/// curvature, so no damping makes a step follow it. Inverse iteration on a `system` whose damping
/// is about the least finds it. It is zero unless that is the case.
Vector way_off_saddle(const Curvature& curvature, const SparseSystem& system, const Vector& scale,
                      const Vector& gradient, double length) {
  constexpr int kMostIterations = 30;  // Each gains a third or more on the positive directions.
  constexpr double kNoSlope = 1e-6;    // Of what the curvature gains.
  Random random(0);
  Vector move = scale.cwiseInverse();
  for (double& entry : move) entry *= random.normal();
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    move = system.solve(scale.cwiseAbs2().cwiseProduct(move));
    move *= length / length_of(scale.cwiseProduct(move));
  }
  const double slope = gradient.dot(move);
  const bool is_hard = std::abs(slope) < -kNoSlope * curvature.quadratic_form(move);
  return is_hard ? Vector(slope > 0 ? -move : move) : Vector::Zero(move.size());
}

}  // namespace

SparseStep sparse_step(const Curvature& curvature, const Vector& scale,
                       const std::vector<Index>& live, const Vector& gradient, double radius,
                       const SparseStep& last) {
  constexpr int kMostRounds = 40;  // Enough to cross all the decades that a damping may have.
  constexpr double kClearlyConcave =
      1e-6;  // A fainter saddle slows no step, and waits for the verdict.
  const Vector weights = scale.cwiseAbs2();
  SparseStep best{Vector::Zero(gradient.size()), kInfinity, radius};
  Bracket bracket;
  std::shared_ptr<const SparseSystem> least_damped;
  // The length falls as the damping grows, but more slowly.
  double damping = bracket.next(last.damping * std::pow(last.radius / radius, 1.5));
  for (int round = 0; round < kMostRounds && !bracket.is_narrow(); ++round) {
    const auto system =
        damping == 0 ? curvature.undamped(live) : curvature.damped(live, damping * weights);
    Vector step = system ? system->solve(-gradient) : Vector();
    if (!system || !all_finite(step)) {
      bracket.low = damping;
      damping = bracket.next(kNaN);
      continue;
    }
    const double length = length_of(scale.cwiseProduct(step));
    const bool fits = length <= kLongest * radius;
    if (fits && (damping == 0 || length == 0 || length >= kShortest * radius))
      return {std::move(step), damping, radius};
    // Newton's method on 1/length, which is nearly linear (Moré and Sorensen, 1983).
    const Vector image = weights.cwiseProduct(step / length);
    const double proposed =
        damping + (length / (kAim * radius) - 1) / image.dot(system->solve(image));
    (fits ? bracket.high : bracket.low) = damping;
    if (fits) least_damped = system;
    const double cut = std::min(1.0, radius / length);
    if (fits || std::isinf(bracket.high))
      best = {cut * step, std::max(damping, kLeastShift), radius};
    damping = bracket.next(proposed);
  }
  if (least_damped && !curvature.is_factor() && best.damping > kClearlyConcave)
    best.step += way_off_saddle(curvature, *least_damped, scale, gradient, kShortest * radius);
  return best;
}

}  // namespace talweg
