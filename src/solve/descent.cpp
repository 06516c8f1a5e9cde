#include "solve/descent.hpp"

#include <fmt/format.h>

#include <utility>

namespace talweg {
namespace {

/// Each takes over when the one before has stalled.
std::vector<Method> automatic_methods(const Objective::Traits& traits) {
  const bool newton = traits.has_hessian && traits.can_afford_hessian();
  if (traits.has_factor) {
    if (!newton) return {Method::lm, Method::lbfgs};
    if (traits.may_have_kinks) return {Method::lm, Method::lbfgs, Method::newton};
    return {Method::lm, Method::newton};
  }
  // The factor resolves valleys that are too narrow for the Hessian, whose condition is its square.
  if (traits.is_sum_of_squares) return {Method::newton, Method::lm, Method::lbfgs};
  if (newton) return {Method::newton, Method::lbfgs};
  if (traits.can_afford_hessian()) return {Method::lbfgs, Method::newton};
  return {Method::lbfgs};
}

std::vector<Method> methods_for(const Plan& plan, const Evaluator& evaluator) {
  if (evaluator.is_constrained()) return {plan.rate ? plan.method : Method::interior};
  const Objective::Traits& traits = evaluator.traits();
  const bool is_left_to_us = plan.method == Method::automatic || plan.method == Method::interior;
  std::vector methods = is_left_to_us ? automatic_methods(traits) : std::vector{plan.method};
  // The first turn of L-BFGS on a callable is the thrifty one.
  if (traits.is_callable && methods.front() == Method::lbfgs)
    methods.insert(methods.begin(), Method::lbfgs);
  return methods;
}

std::unique_ptr<Stepper> make_stepper(Evaluator& evaluator, Plan plan, Method method,
                                      bool is_first_turn) {
  plan.method = method;
  switch (method) {
    case Method::lm: return make_trust_region(evaluator, Need::factor);
    case Method::newton:
      return plan.takes_other_path ? make_shifted_newton(evaluator)
                                   : make_trust_region(evaluator, Need::hessian);
    case Method::lbfgs:
      return make_lbfgs(evaluator, evaluator.traits().is_callable && is_first_turn);
    case Method::interior: return make_interior_point(evaluator, plan);
    case Method::simplex: return make_nelder_mead(evaluator);
    default:
      if (plan.batch) return make_stochastic(evaluator, plan);
      return plan.rate ? make_textbook(evaluator, plan) : make_self_tuning(evaluator, plan);
  }
}

/// The verdict can spare an expensive objective its Hessian if the first moves span all variables.
Index moves_to_keep(const Objective::Traits& traits) {
  return traits.expensive && traits.has_few_variables() ? traits.size : 0;
}

}  // namespace

std::string Setting::name_of(Index variable) const {
  return names.empty() ? fmt::format("x[{}]", variable) : names[variable];
}

void StoppingRule::without_step(Descent& descent, StepOutcome /*outcome*/) { descent.stop(); }

Descent::Descent(Objective& objective, const Vector& start, const Setting& setting,
                 const Plan& plan, std::optional<Path> path)
    : evaluator_(objective, setting.box, setting.monitor,
                 path ? std::move(*path)
                      : Path(setting.box.project(start), moves_to_keep(objective.traits())),
                 setting.goal == Goal::root ? nullptr : setting.constraints),
      plan_(plan),
      methods_(methods_for(plan, evaluator_)),
      point_{.x = setting.box.project(start)} {
  restart_method();
}

void Descent::run(StoppingRule& rule) {
  point_ = evaluator_.evaluate(std::move(point_.x), need());
  if (!point_.usable()) return;
  evaluator_.visit(point_);
  rule.at_start(*this);
  while (!stopped_) {
    if (!has_steps_left()) return rule.at_step_limit(*this);
    evaluator_.complete(point_, need());
    const StepOutcome outcome = point_.has(need()) ? stepper_->step(point_) : StepOutcome::settled;
    if (outcome == StepOutcome::moved) {
      ++steps_;
      ++steps_of_method_;
      evaluator_.visit(point_);
      rule.after_step(*this);
    } else {
      rule.without_step(*this, outcome);
    }
  }
}

void Descent::step_to(Point point) {
  point_ = std::move(point);
  ++steps_;
  evaluator_.visit(point_);
}

void Descent::restart_method() {
  stepper_ = make_stepper(evaluator_, plan_, method(), turn_ == 0);
  steps_of_method_ = 0;
  start_of_method_ = point_.x;
}

void Descent::let_stand_in(Method method) {
  stand_in_ = method;
  restart_method();
}

void Descent::take_next_method() {
  if (!std::exchange(stand_in_, std::nullopt)) ++turn_;
  restart_method();
}

}  // namespace talweg
