#include "solve/methods/line_search.hpp"

#include <algorithm>

#include "solve/quadratic_model.hpp"
#include "solve/segments.hpp"

namespace talweg {
namespace {

struct LinePoint {
  double length;
  double value;
  double slope;
};

/// The minimum of the cubic through two samples (Nocedal and Wright, equation 3.59), kept away
/// from both.
double interpolate(const LinePoint& low, const LinePoint& high, double noise) {
  // The usual safeguard (Dennis and Schnabel, 1983). A first guess may be far too long, though.
  constexpr double kMargin = 0.1;
  constexpr double kMarginFromStart = 0.01;
  const double width = high.length - low.length;
  double fraction = kMargin;
  if (std::isnan(high.slope)) {
    // The minimum of the parabola through both values and the one slope.
    const double fall = -low.slope * width;
    if (std::isfinite(high.value)) fraction = fall / (2 * (high.value - low.value + fall));
  } else if (std::abs(high.value - low.value) <= noise) {
    fraction = low.slope / (low.slope - high.slope);
  } else if (std::isfinite(high.value)) {
    const double d1 = low.slope + high.slope - 3 * (high.value - low.value) / width;
    const double d2 = std::sqrt(d1 * d1 - low.slope * high.slope);
    fraction = 1 - (high.slope + d2 - d1) / (high.slope - low.slope + 2 * d2);
  }
  if (!std::isfinite(fraction)) fraction = 0.5;
  return low.length +
         width * std::clamp(fraction, low.length > 0 ? kMargin : kMarginFromStart, 1 - kMargin);
}

double slope_along(const Box& box, const Point& point, const Vector& direction) {
  return box.bounded() ? point.gradient.dot(box.unblocked(point.x, direction))
                       : long_dot(point.gradient, direction);
}

/// A gradient by differences takes a call for each variable, so a point that is higher gets none.
Point evaluate_trial(Evaluator& evaluator, const Point& from, Vector x) {
  const Objective::Traits& traits = evaluator.traits();
  if (traits.is_callable && traits.gradient_is_estimated) {
    Point trial = evaluator.evaluate(x, Need::value);
    if (!trial.usable() || clearly_lower(from, trial)) return trial;
  }
  return evaluator.evaluate(std::move(x), Need::gradient);
}

}  // namespace

std::optional<LineStep> line_search(Evaluator& evaluator, const Point& from,
                                    const Vector& direction, double first_length,
                                    const Wolfe& wolfe) {
  constexpr double kApproximateWolfe = 0.9;
  const Box& box = evaluator.box();
  const double first_slope = slope_along(box, from, direction);
  if (!(first_slope < 0)) return std::nullopt;

  LinePoint low{0, from.value, first_slope};
  std::optional<LinePoint> high;
  std::optional<LineStep> best;
  double length = first_length;
  for (int trials = 0; trials < wolfe.most_trials; ++trials) {
    Point trial = evaluate_trial(evaluator, from, from.x + length * direction);
    LinePoint sample{length, kInfinity, kNaN};
    const bool usable = trial.usable();
    if (usable) sample.value = trial.value;
    if (usable && trial.has(Need::gradient)) sample.slope = slope_along(box, trial, direction);

    // Where rounding hides the decrease, the slope shows it (Hager and Zhang, 2005).
    const double noise = usable ? resolution(from, trial) : 0;
    const double predicted =
        box.bounded() ? std::min(0.0, from.gradient.dot(trial.x - from.x)) : length * first_slope;
    const bool hidden = std::abs(sample.value - from.value) <= noise;
    const bool decreased = hidden ? sample.slope < -kApproximateWolfe * first_slope
                                  : sample.value <= from.value + kSufficientDecrease * predicted;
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
    if (evaluator.is_rounding((high->length - low.length) * direction, from.x)) break;
    length = interpolate(low, *high, noise);
  }
  return best;
}

Vector diagonal_preconditioner(Evaluator& evaluator, const Point& point) {
  const Objective::Traits& traits = evaluator.traits();
  if (traits.has_few_coupled() || traits.is_sparse) {
    const Point curved =
        evaluator.evaluate(point.x, traits.has_factor ? Need::factor : Need::hessian);
    if (curved.usable()) {
      constexpr double kLeast = 1e-150;  // Their squares are finite and not zero.
      constexpr double kMost = 1e150;
      return natural_scale(evaluator, curved)
          .cwiseMax(kLeast)
          .cwiseMin(kMost)
          .cwiseAbs2()
          .cwiseInverse();
    }
  }
  constexpr double kFirstMove = 0.1;  // Of the point's size; the line search corrects it.
  const double size = point.x.stableNorm();
  const double slope = evaluator.box().unblocked(point.x, -point.gradient).stableNorm();
  return Vector::Constant(traits.size,
                          (size > 0 ? kFirstMove * size : 1) / (slope > 0 ? slope : 1));
}

bool ProgressWatch::idle_after(const Evaluator& evaluator, const Point& before,
                               const Point& after) {
  // A step of a few bits is a surer sign than a fall that is hidden by rounding, and counts more.
  constexpr double kLeastStep = 1e-15;
  constexpr int kWeightOfTinyStep = 5;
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
  idle_steps_ = (lower || flatter) && !tiny ? 0 : idle_steps_ + (tiny ? kWeightOfTinyStep : 1);
  return idle_steps_ >= most_idle_steps_;
}

}  // namespace talweg
