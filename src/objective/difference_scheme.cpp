#include "objective/difference_scheme.hpp"

#include <algorithm>

namespace talweg {
namespace {

/// Where the function is not finite on either side, the step shrinks by this, so many times.
constexpr double kShrinkingAtEdge = 16;
constexpr int kMostShrinkings = 8;

/// The rounding of x inside the function then leaves five digits of a difference.
double least_step(double x, double size) { return 1e-11 * std::abs(x) + 1e-20 * size; }

/// `parabola` has the present step.
double better_step(const DifferenceScheme::Parabola& parabola, double size, double noise) {
  // In steps that would bend the function by its noise. The first leaves two digits of the
  // curvature. The second leaves six, and holds for a variable that is far larger than its scale.
  constexpr double kLeastMultiple = 10;
  constexpr double kGreatestMultiple = 1000;
  const double step = std::abs(parabola.step);
  const double bend = root_mean_square(parabola.curvature) * step * step;
  const bool is_linear = bend <= 4 * noise;  // Three values, of weights 1, 2 and 1.
  if (is_linear && root_mean_square(parabola.slope) * step > kGreatestMultiple * noise) return step;
  const double at_noise = bend > noise ? step * std::sqrt(noise / bend) : step;
  // This balances noise against truncation (Nocedal and Wright, section 8.1).
  const double balanced = std::cbrt(at_noise * at_noise * size);
  return std::clamp(balanced, kLeastMultiple * at_noise, kGreatestMultiple * at_noise);
}

/// As a share of a variable's size. Along one that is flat, a step would otherwise grow until third
/// derivatives spoil its terms in the Hessian.
double longest_share(double noise, double level) {
  constexpr double kIfQuiet = 1e-3;
  constexpr double kOverBalanced = 10;
  const double balanced = noise > 0 ? std::cbrt(noise / level) : 0;
  return std::clamp(kOverBalanced * balanced, kIfQuiet, 0.5);
}

}  // namespace

DifferenceScheme::DifferenceScheme(ArrayFunction f, Box box, const Vector& start)
    : f_(std::move(f)),
      box_(std::move(box)),
      least_sizes_((start.array() != 0).select(start.cwiseAbs().cwiseMin(1), 1)) {}

Vector DifferenceScheme::scales(const Vector& x) const {
  if (!is_calibrated()) return sizes(x);
  return sizes(x).cwiseMin((steps_at(x) / std::cbrt(kEpsilon)).cwiseMax(1));
}

Vector DifferenceScheme::steps_at(const Vector& x) const {
  constexpr double kRunOff = 30;  // Short of this, the noise and the curvature still set the step.
  const Vector growth = sizes(x).cwiseQuotient(calibrated_sizes_.cwiseMax(1));
  return (growth.array() > kRunOff).select(steps_.cwiseProduct(growth), steps_);
}

double DifferenceScheme::room_for(const Vector& x, Index i) const {
  return std::max(box_.high_of(i) - x(i), x(i) - box_.low_of(i));
}

std::optional<Eigen::ArrayXd> DifferenceScheme::rise_at(Vector& x, const Eigen::ArrayXd& value,
                                                        Index i, double& step) const {
  const double here = x(i);
  const double there = here + step;
  if (there == here || there < box_.low_of(i) || there > box_.high_of(i)) return std::nullopt;
  step = there - here;
  x(i) = there;
  Eigen::ArrayXd rise = f_(x) - value;
  x(i) = here;
  return rise.allFinite() ? std::optional(std::move(rise)) : std::nullopt;
}

Eigen::ArrayXd DifferenceScheme::forward_slope(Vector& x, const Eigen::ArrayXd& value, Index i,
                                               double step) const {
  step = std::min(step, room_for(x, i) / 2);
  for (int tries = 0; tries < kMostShrinkings; ++tries, step /= kShrinkingAtEdge) {
    for (double move : {step, -step}) {
      if (const auto rise = rise_at(x, value, i, move)) return *rise / move;
    }
  }
  return Eigen::ArrayXd::Constant(value.size(), room_for(x, i) > 0 ? kNaN : 0);
}

DifferenceScheme::Parabola DifferenceScheme::parabola(Vector& x, const Eigen::ArrayXd& value,
                                                      Index i, double step) const {
  step = std::min(step, room_for(x, i) / 4);
  bool met_edge = false;
  for (int tries = 0; tries < kMostShrinkings; ++tries, step /= kShrinkingAtEdge) {
    double first = step;
    double second = -step;
    auto first_rise = rise_at(x, value, i, first);
    auto second_rise = rise_at(x, value, i, second);
    if (!first_rise || !second_rise) {
      met_edge |= box_.high_of(i) - x(i) > step && x(i) - box_.low_of(i) > step;
      if (!first_rise) std::tie(first, first_rise) = std::pair(second, second_rise);
      second = 2 * first;
      if (first_rise) second_rise = rise_at(x, value, i, second);
    }
    if (!first_rise || !second_rise) continue;
    const Eigen::ArrayXd chord = *first_rise / first;
    const Eigen::ArrayXd curvature = 2 * (*second_rise / second - chord) / (second - first);
    return {first, chord - curvature * first / 2, curvature, met_edge};
  }
  const Eigen::ArrayXd unknown =
      Eigen::ArrayXd::Constant(value.size(), room_for(x, i) > 0 ? kNaN : 0);
  return {0, unknown, unknown, met_edge};
}

Matrix DifferenceScheme::slopes(const Vector& x, const Eigen::ArrayXd& value) const {
  const Vector size = sizes(x);
  const Vector steps = is_calibrated() ? steps_at(x) : Vector();
  Vector moved = x;
  Matrix columns(value.size(), x.size());
  for (Index i = 0; i < x.size(); ++i) {
    columns.col(i) =
        is_calibrated()
            ? parabola(moved, value, i, std::max(steps(i), least_step(x(i), size(i)))).slope
            : forward_slope(moved, value, i, std::sqrt(kEpsilon) * size(i));
  }
  return columns;
}

std::vector<DifferenceScheme::Parabola> DifferenceScheme::calibrate(const Vector& x,
                                                                    const Eigen::ArrayXd& value,
                                                                    double noise) {
  constexpr int kMostTries = 8;
  constexpr double kNearEnough = 3;  // A step that is off by this still leaves a digit at worst.
  const Vector size = sizes(x);
  const double level = root_mean_square(value);
  const Vector longest = longest_share(noise, level) * size.cwiseMax(1);
  if (is_calibrated()) {
    steps_ = steps_at(x);
  } else {
    constexpr double kLongestFirst = 1e-3;
    const double share = level > 0 ? std::cbrt(noise / level) : 0;
    steps_ = std::clamp(share, std::cbrt(kEpsilon), kLongestFirst) * size;
  }
  calibrated_sizes_ = size;
  Vector moved = x;
  std::vector<Parabola> parabolas(x.size());
  for (Index i = 0; i < x.size(); ++i) {
    double step = steps_(i);
    for (int tries = 0; tries < kMostTries; ++tries) {
      step = std::max(step, least_step(x(i), size(i)));
      parabolas[i] = parabola(moved, value, i, step);
      const double taken = std::abs(parabolas[i].step);
      if (taken == 0) break;
      steps_(i) = taken;
      const double better = std::clamp(better_step(parabolas[i], size(i), noise),
                                       least_step(x(i), size(i)), longest(i));
      const bool could_grow = !parabolas[i].met_edge && taken > step / 2;
      if (better > taken / kNearEnough && (better < kNearEnough * taken || !could_grow)) break;
      step = better;
    }
  }
  return parabolas;
}

}  // namespace talweg
