#include "solve/methods/line_search.hpp"

#include <algorithm>

#include "solve/quadratic_model.hpp"
#include "solve/segments.hpp"

namespace talweg {
namespace {

struct Sample {
  double length;
  double value;
  double slope;
};

/// The minimum of the cubic through two samples (Nocedal and Wright, equation 3.59), kept away
/// from both.
double interpolate(const Sample& low, const Sample& high, double noise) {
  const double width = high.length - low.length;
  double fraction = 0.1;
  if (std::abs(high.value - low.value) <= noise) {
    fraction = low.slope / (low.slope - high.slope);
  } else if (std::isfinite(high.value)) {
    const double d1 = low.slope + high.slope - 3 * (high.value - low.value) / width;
    const double d2 = std::sqrt(d1 * d1 - low.slope * high.slope);
    fraction = 1 - (high.slope + d2 - d1) / (high.slope - low.slope + 2 * d2);
  }
  if (!std::isfinite(fraction)) fraction = 0.5;
  return low.length + width * std::clamp(fraction, low.length > 0 ? 0.1 : 0.01, 0.9);
}

double slope_along(const Box& box, const Point& point, const Vector& direction) {
  return box.bounded() ? point.gradient.dot(box.unblocked(point.x, direction))
                       : long_dot(point.gradient, direction);
}

}  // namespace

std::optional<LineStep> line_search(Evaluator& evaluator, const Point& from,
                                    const Vector& direction, double first_length,
                                    const Wolfe& wolfe) {
  constexpr double kSufficientDecrease = 1e-4;
  constexpr int kMostTrials = 60;
  const Box& box = evaluator.box();
  const double first_slope = slope_along(box, from, direction);
  if (!(first_slope < 0)) return std::nullopt;

  Sample low{0, from.value, first_slope};
  std::optional<Sample> high;
  std::optional<LineStep> best;
  double length = first_length;
  for (int trials = 0; trials < kMostTrials; ++trials) {
    Point trial = evaluator.evaluate(from.x + length * direction, Need::gradient);
    Sample sample{length, kInfinity, kNaN};
    const bool usable = trial.usable();
    if (usable) sample = {length, trial.value, slope_along(box, trial, direction)};

    // Where rounding hides the decrease, the slope vouches for it (Hager and Zhang, 2005).
    const double noise = usable ? resolution(from, trial) : 0;
    const double promised =
        box.bounded() ? std::min(0.0, from.gradient.dot(trial.x - from.x)) : length * first_slope;
    const bool hidden = std::abs(sample.value - from.value) <= noise;
    const bool decreased = hidden ? sample.slope < -0.9 * first_slope
                                  : sample.value <= from.value + kSufficientDecrease * promised;
    if (decreased && sample.value <= low.value + noise) {
      const bool too_short = sample.slope < wolfe.flatness * first_slope;
      const bool too_long = wolfe.strong && sample.slope > -wolfe.flatness * first_slope;
      if (!too_short && !too_long) return LineStep{std::move(trial), length};
      if (clearly_lower(trial, best ? best->point : from)) best = {std::move(trial), length};
      (too_short ? low : high.emplace()) = sample;
    } else {
      high = sample;
    }

    if (!high) {
      length *= std::ldexp(4.0, trials);
      continue;
    }
    if (evaluator.path().is_rounding((high->length - low.length) * direction, from.x)) break;
    length = interpolate(low, *high, noise);
  }
  return best;
}

Vector diagonal_preconditioner(Evaluator& evaluator, const Point& point) {
  const Objective::Traits& traits = evaluator.traits();
  if (traits.has_few_coupled()) {
    const Point curved =
        evaluator.evaluate(point.x, traits.has_factor ? Need::factor : Need::hessian);
    if (curved.usable()) {
      return natural_scale(evaluator, curved)
          .cwiseMax(1e-150)
          .cwiseMin(1e150)
          .cwiseAbs2()
          .cwiseInverse();
    }
  }
  const double size = point.x.stableNorm();
  const double slope = evaluator.box().unblocked(point.x, -point.gradient).stableNorm();
  return Vector::Constant(traits.size, (size > 0 ? 0.1 * size : 1) / (slope > 0 ? slope : 1));
}

bool ProgressWatch::idle_after(const Evaluator& evaluator, const Point& before,
                               const Point& after) {
  constexpr double kLeastStep = 1e-15;
  const bool lower = after.value < least_value_ - resolution(before, after);
  const auto step = (after.x - before.x).array().abs();
  const bool tiny =
      (step <= kLeastStep * after.x.array().abs().max(evaluator.path().travel().array())).all();
  if (lower) {
    least_value_ = after.value;
    least_slope_ = kInfinity;
  }
  bool flatter = false;
  if (!lower) {
    const double slope = evaluator.box().unblocked(after.x, -after.gradient).squaredNorm();
    flatter = slope < least_slope_;
    least_slope_ = std::min(least_slope_, slope);
  }
  idle_steps_ = (lower || flatter) && !tiny ? 0 : idle_steps_ + (tiny ? 5 : 1);
  return idle_steps_ >= most_idle_steps_;
}

}  // namespace talweg
