#include "objective/noise.hpp"

#include <algorithm>
#include <numbers>

#include "support/random.hpp"

namespace talweg {
namespace {

constexpr int kTablePoints = 8;  // As in the paper.

/// Spacings, as shares of each variable's size.
constexpr double kNarrowShare = 1e-8;
constexpr double kWideShare = 1e-5;
constexpr double kWidening = 30;

struct Deviation {
  double size;
  double share;  ///< The spacing at which it was seen.
};

/// The table leaves x out, since a descent ends on a low value of the noise, or on a kink.
class NoiseTable {
 public:
  NoiseTable(const ArrayFunction& f, const Vector& x, const Vector& sizes, const Box& box)
      : f_(f), x_(x), box_(box), direction_(sizes) {
    Random random(x.size());
    for (Index i = 0; i < x.size(); ++i) {
      const double above = box.high_of(i) - x(i);
      const double below = x(i) - box.low_of(i);
      const double sign = above == below ? random.sign() : std::copysign(1.0, above - below);
      // A bound may be a singularity, as of x log x, whose distance is then the variable's scale.
      const double nearer = std::min(above, below);
      const double room = nearer > 0 ? nearer : std::max(above, below);
      direction_(i) = sign * random.uniform(0.5, 1) * std::min(sizes(i), room);
    }
  }

  /// The standard deviation of the noise. Values that are rounded coarsely, as to float32, stay the
  /// same over a short distance, so the spacing grows until they change.
  [[nodiscard]] Deviation deviation(double share) const {
    constexpr double kWidest = 1e-2;  // The table then spans a tenth of the variables' sizes.
    for (; share <= kWidest; share *= kWidening) {
      // A step that x can take exactly, so that the rounding of x is not taken for noise.
      const Vector step = (x_ + share * direction_) - x_;
      const auto after = [&](int steps) { return f_(box_.project(x_ + steps * step)); };
      std::vector<Eigen::ArrayXd> values{after(1), after(2)};
      if ((values[0] == values[1]).all()) continue;
      for (int k = 3; k <= kTablePoints; ++k) values.push_back(after(k));
      return {deviation_of(values), share};
    }
    return {0, share};
  }

  /// Of a jump that is right beside x, or 0. The part with the odd rise is cut in four again and
  /// again: a jump keeps its size, where a kink's shrinks with the part.
  [[nodiscard]] double jump() const {
    constexpr int kCuts = 4;
    constexpr int kParts = 4;
    double first = -kWideShare;
    double width = std::numbers::sqrt2 * 2 * kWideShare;  // So that x is no end of a part.
    double size = 0;
    for (int cut = 0; cut < kCuts; ++cut) {
      width /= kParts;
      std::vector<Eigen::ArrayXd> values;
      for (int k = 0; k <= kParts; ++k) values.push_back(at(first + k * width));
      const Eigen::ArrayXd mean_rise = (values.back() - values.front()) / kParts;
      Eigen::Array<double, kParts, 1> excess;
      for (int k = 0; k < kParts; ++k)
        excess(k) = root_mean_square(values[k + 1] - values[k] - mean_rise);
      int odd = 0;
      if (!excess.allFinite() || !(excess.maxCoeff(&odd) > size / 2)) return 0;
      size = std::max(size, excess(odd));
      first += odd * width;
    }
    return size * kParts / (kParts - 1);
  }

 private:
  [[nodiscard]] Eigen::ArrayXd at(double distance) const {
    return f_(box_.project(x_ + distance * direction_));
  }

  /// Third differences leave nothing of a smooth function, and 1 + 9 + 9 + 1 times the variance of
  /// independent noise.
  static double deviation_of(const std::vector<Eigen::ArrayXd>& values) {
    Eigen::ArrayXd third(kTablePoints - 3);
    for (int k = 0; k < third.size(); ++k)
      third(k) = root_mean_square(values[k + 3] - values[k] - 3 * (values[k + 2] - values[k + 1]));
    return third.allFinite() ? root_mean_square(third) / std::sqrt(20.0) : 0;
  }

  const ArrayFunction& f_;
  const Vector& x_;
  const Box& box_;
  Vector direction_;
};

/// A kink or a feature that is narrower than the table vanishes at a closer spacing. Noise stays,
/// or at most shrinks with the spacing, as the rounding of values near zero does.
double checked_closer(const NoiseTable& table, const Deviation& first) {
  constexpr double kCloser = 1e-3;
  const double closer = table.deviation(kCloser * first.share).size;
  return closer < kCloser / 10 * first.size ? closer : first.size;
}

/// Noise is the same at a wider spacing. Many kinks show more there, and a single one shows
/// nothing.
double checked_wider(const NoiseTable& table, const Deviation& first) {
  constexpr double kSameLevel = 8;  // Two tables of the same noise seldom differ by more.
  const double wider = table.deviation(kWidening * first.share).size;
  const bool is_level = wider <= kSameLevel * first.size && first.size <= kSameLevel * wider;
  return is_level ? std::max(first.size, wider) : 0;
}

}  // namespace

double measure_jump(const ArrayFunction& f, const Vector& x, const Vector& sizes, const Box& box,
                    double level) {
  constexpr double kLargestShare =
      1e-2;  // Ten times the loosest tolerance that solvers default to.
  const double size = NoiseTable(f, x, sizes, box).jump();
  return size <= kLargestShare * level ? size : 0;
}

double measure_noise(const ArrayFunction& f, const Vector& x, const Vector& sizes, const Box& box,
                     Spacing spacing, double assumed) {
  constexpr double kDeviations = 3;
  constexpr double kAsAssumed = 100;  // So little more is a long sum, and needs no second table.
  const NoiseTable table(f, x, sizes, box);
  const double share = spacing == Spacing::narrow ? kNarrowShare : kWideShare;
  const Deviation first = table.deviation(share);
  double deviation = first.size;
  const bool is_rounded_coarsely = first.share > share;
  if (kDeviations * deviation > kAsAssumed * assumed && !is_rounded_coarsely)
    deviation =
        spacing == Spacing::narrow ? checked_closer(table, first) : checked_wider(table, first);
  return std::max(kDeviations * deviation, assumed);
}

}  // namespace talweg
