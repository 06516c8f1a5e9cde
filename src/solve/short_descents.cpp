#include "solve/short_descents.hpp"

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

}  // namespace

Settled descend_until_settled(Objective& objective, const Box& box, const Vector& start,
                              std::int64_t most_steps, Monitor& monitor) {
  const Plan plan{.method = objective.traits().has_factor ? Method::lm : Method::newton,
                  .steps = most_steps};
  Descent descent(objective, start, {box, {}, monitor}, plan);
  StoppingRule until_settled;
  descent.run(until_settled);
  return {descent.take_point(), descent.is_stopped()};
}

Point descend_roughly(Objective& objective, const Vector& start, const Setting& setting,
                      std::int64_t most_steps) {
  const Plan plan{.steps = most_steps};
  Descent descent(objective, start, setting, plan);
  UntilGainsAreSmall rule;
  try {
    descent.run(rule);
  } catch (const Stopped&) {
    // The point so far stands.
  }
  return descent.take_point();
}

}  // namespace talweg
