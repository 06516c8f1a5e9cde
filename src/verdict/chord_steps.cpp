#include "verdict/chord_steps.hpp"

#include <algorithm>

#include "verdict/evident.hpp"

namespace talweg {
namespace {

using End = ChordSteps::End;

struct NewtonStep {
  NewtonStep(const Evaluator& evaluator, const FunctionModel& model, const Point& point)
      : move(model.quadratic.newton_step(point.gradient)),
        gain(-point.gradient.dot(move) / 2),
        is_hidden(gain <= least_measurable(point)),
        is_within_tolerance(model.is_within(move, evaluator.traits().tolerance)),
        is_negligible(model.is_within(move, kShortNewtonStep) &&
                      gain <= kEpsilon * evaluator.path().drop_to(point)) {}

  Vector move;
  double gain;
  bool is_hidden;  ///< Values cannot show the gain.
  bool is_within_tolerance;
  /// It is short, and gains in the sixteenth digit of the descent. A flat minimum, as of x^4, is
  /// neared too slowly to wait for more.
  bool is_negligible;
};

bool has_left_model(const Evaluator& evaluator, const FunctionModel& model, const Point& first,
                    const Point& point) {
  constexpr double kFarAboveNoise = 1000;  // Differences span a rise of some hundreds.
  constexpr double kNear = 1e-3;           // The curvature then changes in its third digit.
  return first.value - point.value > kFarAboveNoise * point.noise &&
         !model.is_within(point.x - first.x, std::max(kNear, evaluator.traits().tolerance));
}

}  // namespace

ChordSteps test_chord_step(const Evaluator& evaluator, const FunctionModel& model,
                           const Point& point) {
  const NewtonStep step(evaluator, model, point);
  const bool is_at_rest = step.is_hidden || (step.is_negligible && step.is_within_tolerance);
  return {is_at_rest ? End::at_rest : End::refuted, step.gain};
}

ChordSteps take_chord_steps(Evaluator& evaluator, const FunctionModel& model, Point& point) {
  constexpr int kMostSteps = 6;          // Each gains several digits, if the model is sound.
  constexpr double kLostInNoise = 0.25;  // The gain of half the step that the noise allows.
  constexpr double kFlatter = 0.25;      // The share of the gain that half the gradient leaves.
  const Point first = point;
  const std::vector<Index> free = evaluator.free_variables(first);
  // A model on some directions says nothing of the gradient that a step leaves in the others.
  const bool is_partial = model.quadratic.is_estimated;
  double gain = kNaN;
  for (int i = 0; i < kMostSteps; ++i) {
    const NewtonStep step(evaluator, model, point);
    gain = step.gain;
    const bool is_lost_in_noise = model.is_noisy && gain <= kLostInNoise * point.noise;
    if (is_lost_in_noise || (step.is_hidden && step.is_within_tolerance))
      return {End::at_rest, gain};

    // Where values cannot show a gain, a gradient of half the length still does.
    Point trial = evaluator.evaluate(point.x + step.move, Need::gradient);
    const bool is_flatter = trial.usable() && !clearly_lower(first, trial) &&
                            model.quadratic.decrement(trial.gradient) < kFlatter * gain;
    if (!is_flatter) {
      if (step.is_hidden || (step.is_negligible && i > 0)) return {End::at_rest, gain};
      if (clearly_lower(trial, point)) point = std::move(trial);
      break;
    }
    point = std::move(trial);
    if (evaluator.free_variables(point) != free) break;
    if (step.is_within_tolerance || (is_partial && step.is_hidden)) return {End::at_rest, gain};
    if (is_partial || has_left_model(evaluator, model, first, point)) break;
  }
  if (clearly_lower(point, first)) return {End::lower, gain};
  // If the gain that did not come was so slight, the noise is only a little underrated.
  return {gain <= kWellAboveNoise * least_measurable(point) ? End::at_rest : End::refuted, gain};
}

}  // namespace talweg
