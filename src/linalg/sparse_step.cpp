#include "linalg/sparse_step.hpp"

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

}  // namespace

SparseStep sparse_step(const Curvature& curvature, const Vector& scale,
                       const std::vector<Index>& live, const Vector& gradient, double radius,
                       const SparseStep& last) {
  constexpr int kMostRounds = 40;  // Enough to cross all the decades that a damping may have.
  const Vector weights = scale.cwiseAbs2();
  SparseStep best{Vector::Zero(gradient.size()), kInfinity, radius};
  Bracket bracket;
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
    const double cut = std::min(1.0, radius / length);
    if (fits || std::isinf(bracket.high))
      best = {cut * step, std::max(damping, kLeastShift), radius};
    damping = bracket.next(proposed);
  }
  return best;
}

}  // namespace talweg
