#include "objective/noise.hpp"

#include <algorithm>

#include "support/random.hpp"

namespace talweg {
namespace {

constexpr int kTablePoints = 8;  // As in the paper.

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
  /// same over a short distance, so `spacing` grows until they change.
  double deviation(double& spacing) const {
    constexpr double kWidest = 1e-2;  // The table then spans a tenth of the variables' sizes.
    constexpr double kWidening = 30;
    for (; spacing <= kWidest; spacing *= kWidening) {
      std::vector<Eigen::ArrayXd> values{at(spacing), at(2 * spacing)};
      if ((values[0] == values[1]).all()) continue;
      for (int k = 3; k <= kTablePoints; ++k) values.push_back(at(k * spacing));
      return deviation_of(values);
    }
    return 0;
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

}  // namespace

double measure_noise(const ArrayFunction& f, const Vector& x, const Vector& sizes, const Box& box,
                     double spacing, double assumed) {
  constexpr double kDeviations = 3;
  constexpr double kAsAssumed = 100;  // So little more is a long sum, and needs no second table.
  constexpr double kWider = 30;
  constexpr double kSameLevel = 8;  // Two tables of the same noise seldom differ by more.
  const NoiseTable table(f, x, sizes, box);
  const double first_spacing = spacing;
  const double noise = kDeviations * table.deviation(spacing);
  if (noise <= kAsAssumed * assumed || spacing > first_spacing) return std::max(noise, assumed);

  // Noise is the same at any spacing. Kinks and narrow features show more at a wider one, and a
  // single one of them misses one of the two tables.
  spacing *= kWider;
  const double wider = kDeviations * table.deviation(spacing);
  const bool is_level = wider <= kSameLevel * noise && noise <= kSameLevel * wider;
  if (is_level) return std::max(noise, wider);
  // At the narrowest spacing, what grows is rounding in values that grow.
  return first_spacing > Spacing::kNarrow ? assumed : std::max(assumed, std::min(noise, wider));
}

}  // namespace talweg
