#include "solve/short_descents.hpp"

#include "solve/constrained/units.hpp"

namespace talweg {
namespace {

class UntilGainsAreSmall final : public StoppingRule {
  void at_start(Descent& descent) override {
    last_value_ = descent.point().value;
    if (descent.evaluator().monitor().stopped()) descent.stop();
  }

  void after_step(Descent& descent) override {
    const Evaluator& evaluator = descent.evaluator();
    const Point& point = descent.point();
    const double gain = last_value_ - point.value;
    const double size =
        evaluator.traits().has_factor ? point.value : evaluator.path().drop_to(point);
    if ((gain <= kSmallGain * size && gain <= last_gain_) || evaluator.monitor().stopped())
      descent.stop();
    last_value_ = point.value;
    last_gain_ = gain;
  }

  double last_value_ = kNaN;
  double last_gain_ = 0;
};

Point end_of(Descent& descent) {
  Point end = descent.take_point();
  const Evaluator& evaluator = descent.evaluator();
  if (evaluator.is_constrained() && end.usable() && !is_feasible(evaluator, end)) end.value = kNaN;
  return end;
}

}  // namespace

Settled descend_until_settled(Objective& objective, const Box& box, const Vector& start,
                              std::int64_t most_steps, Monitor& monitor,
                              const Constraints* constraints) {
  const Plan plan{.method = objective.traits().has_factor ? Method::lm : Method::newton,
                  .steps = most_steps,
                  .starts_near_minimum = true};
  Descent descent(objective, start, {box, {}, monitor, {}, constraints}, plan);
  StoppingRule until_settled;
  descent.run(until_settled);
  return {end_of(descent), descent.is_stopped()};
}

Point descend_roughly(Objective& objective, const Vector& start, const Setting& setting,
                      std::int64_t most_steps) {
  const Plan plan{.steps = most_steps, .starts_near_minimum = true};
  Descent descent(objective, start, setting, plan);
  UntilGainsAreSmall until_gains_are_small;
  StoppingRule until_settled;  // On the way to the constraints, the value may rise.
  try {
    descent.run(descent.evaluator().is_constrained() ? until_settled : until_gains_are_small);
  } catch (const Stopped&) {
    // The point so far stands.
  }
  return end_of(descent);
}

}  // namespace talweg
