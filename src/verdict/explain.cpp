#include "verdict/explain.hpp"

#include <fmt/format.h>

#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace talweg {

using Kind = Verdict::Kind;

namespace {

std::vector<std::string> texts_of_broken(std::span<const ConstraintState> constraints) {
  std::vector<std::string> broken;
  for (const ConstraintState& constraint : constraints) {
    if (!constraint.is_met) broken.push_back(quoted_text(constraint.text));
  }
  return broken;
}

}  // namespace

void end_as(Run& run, Ending ending) {
  run.status = status_of(ending.reason);
  run.reason = ending.reason;
  run.message = std::move(ending.message);
}

Ending unresolved(std::span<const ConstraintState> constraints) {
  return {Reason::no_progress,
          fmt::format(
              "rounding in the last digits of the variables decides whether {} holds, as happens "
              "next to a division by zero or far out on a wave; add {} or try another {}",
              listed(texts_of_broken(constraints)), Option::bounds, Option::start)};
}

Ending in_conflict(std::span<const ConstraintState> constraints,
                   std::span<const std::string> held) {
  const std::vector<std::string> broken = texts_of_broken(constraints);
  return {Reason::conflict,
          fmt::format("no point near here meets {}{}{}, and the one shown comes nearest; the "
                      "search was only local, so another {} or {} may find one",
                      listed(broken), broken.size() > 1 ? " together" : "",
                      held.empty() ? "" : " within the bounds on " + listed(held), Option::start,
                      Option::global)};
}

Explainer::Explainer(const Evaluator& evaluator, const Setting& setting, const Plan& plan)
    : evaluator_(evaluator),
      setting_(setting),
      words_(setting.goal == Goal::maximum ? kOfMaximum : kOfMinimum),
      plan_(plan) {}

std::string Explainer::name(Index variable) const { return printable(setting_.name_of(variable)); }

std::string Explainer::slope_report(const Point& point, const Verdict& verdict) const {
  if (verdict.kind == Kind::infeasible) return "the constraints are not all met";
  std::string report =
      evaluator_.is_constrained()
          ? "the objective still slopes in a direction that the constraints allow"
          : fmt::format("the gradient is not yet zero (its length is {:.3g})",
                        evaluator_.box().unblocked(point.x, -point.gradient).stableNorm());
  if (verdict.remaining > 0) {
    report += fmt::format(" and the objective could {} by about {:.3g} more", words_.fall,
                          verdict.remaining);
  }
  return report;
}

Ending Explainer::at_minimum(const Verdict& verdict) const {
  // Not by fmt, which would take as long as a pass over the rows of a small fit.
  std::string no_step =
      evaluator_.is_constrained() ? "no step within the constraints goes " : "no step goes ";
  no_step += words_.lower;
  if (verdict.noise > 0 && verdict.kind != Kind::not_unique) {
    Index loosest = 0;
    const double reach = verdict.precision.maxCoeff(&loosest);
    return {Reason::minimum,
            fmt::format("no step that was tried goes {} by more than the function's noise, of "
                        "about {:.1g}; within that, {} can move by {:.1g}",
                        words_.lower, verdict.noise, name(loosest), reach)};
  }
  switch (verdict.kind) {
    case Kind::on_kink:
      return {Reason::minimum_on_kink, fmt::format("the {} is on a kink, a sharp corner like that "
                                                   "of abs(x) at 0; no small step from it goes {}",
                                                   words_.minimum, words_.lower)};
    case Kind::not_unique:
      return {
          Reason::one_of_equal_minima,
          fmt::format(
              "this is one of many equal {}: the objective is the same at other values of {}{}",
              words_.minima, name(verdict.variable),
              evaluator_.traits().size > 1 ? ", though other variables may have to change with it"
                                           : "")};
    case Kind::ill_conditioned:
      return {Reason::ill_conditioned,
              fmt::format("{}, but the other variables can almost make up for a change in {}, so "
                          "it may have few right digits",
                          no_step, name(verdict.variable))};
    default: break;
  }
  if (verdict.directions_tried > 0) {
    return {Reason::minimum, fmt::format("{}, and the objective {}s in the {} directions that were "
                                         "tried, which were the flattest that could be found",
                                         no_step, words_.rise, verdict.directions_tried)};
  }
  if (evaluator_.is_constrained())
    return {Reason::minimum, "every constraint is met, and " + no_step};
  return {Reason::minimum,
          std::move(no_step) + ", and the objective " + words_.rise + "s in every direction"};
}

Ending Explainer::judged(const Point& point, const Verdict& verdict) const {
  using enum Option;
  if (verdict.is_minimum()) return at_minimum(verdict);
  const double value = point.x(verdict.variable);
  const double objective = setting_.sign() * point.value;
  switch (verdict.kind) {
    case Kind::saddle:
      if (!plan_.rate) break;
      return {Reason::saddle,
              fmt::format("the gradient is zero here, so the steps have stopped, but a {} point is "
                          "near: this is a {}, a saddle or a flat spot like that of x^3 at 0; try "
                          "another {}, or leave out {}",
                          words_.lower, words_.maximum, start, rate)};
    case Kind::shrinks_away:
      return {Reason::asymptote,
              fmt::format("the objective levels off at {:.6g} as {} shrinks past {:.6g} towards 0, "
                          "yet 0 itself is no minimum; limit it with {} or try another {}",
                          objective, name(verdict.variable), value, bounds, start)};
    case Kind::plateau:
      return {Reason::plateau,
              fmt::format("near {} = {:.6g} the objective is flat, so no slope shows the way: this "
                          "is a plateau and not a {}; try another {}, or {}",
                          name(verdict.variable), value, words_.minimum, start, global)};
    case Kind::levels_off:
      return {Reason::asymptote,
              fmt::format("the objective levels off at {:.6g} as {} goes on past {:.6g} without "
                          "end, so no finite value is best; limit it with {} or try another {}",
                          objective, name(verdict.variable), value, bounds, start)};
    case Kind::pole:
      if (evaluator_.traits().has_factor) {
        return {Reason::pole,
                fmt::format(
                    "rounding in the last digits of the parameters decides the fit, as when huge "
                    "terms cancel each other, so this is no minimum; add {} or try another {}",
                    bounds, start)};
      }
      return {Reason::pole,
              fmt::format("the objective {}s without limit towards a pole, such as 1/x has at 0, "
                          "and is {:.6g} here; check the formula's signs, or add {}",
                          words_.fall, objective, bounds)};
    default: break;
  }
  const bool has_run_away = evaluator_.met_minus_infinity() ||
                            evaluator_.path().largest_growth(point.x).factor > kSuspectGrowth;
  if (has_run_away && verdict.kind != Kind::infeasible) return ran_away(point);
  if (verdict.kind == Kind::edge) {
    return {Reason::domain_edge,
            fmt::format("the objective {}s towards points where it {}; if the {} is on that edge, "
                        "as for sqrt(x) at 0, keep the variables from crossing it with {}",
                        words_.fall,
                        !evaluator_.traits().has_hessian ? "jumps or is undefined (not a number)"
                                                         : "is undefined (not a number)",
                        words_.minimum, bounds)};
  }
  if (evaluator_.is_constrained() && verdict.kind == Kind::sloping &&
      (evaluator_.traits().is_callable || !evaluator_.constraints().has_hessian())) {
    return {
        Reason::no_progress,
        fmt::format("the steps make no more progress, and no {} can be confirmed; if a function "
                    "has kinks, as from abs or max, write it as text, or else try another {}",
                    words_.minimum, start)};
  }
  return {
      Reason::no_progress,
      fmt::format("the steps make no more progress, although {}; try {}another {}",
                  slope_report(point, verdict),
                  plan_.method == Method::automatic ? "" : set_to(method, "auto") + " or ", start)};
}

Ending Explainer::out_of_steps(const Point& point, const Verdict& verdict, Pace pace) const {
  using enum Option;
  std::string advice = fmt::format("allow more steps with {}", steps);
  if (plan_.rate && pace == Pace::too_small)
    advice = fmt::format("try a larger {} or more {}", rate, steps);
  if (plan_.rate && pace == Pace::oscillating) {
    const bool has_momentum = plan_.method == Method::momentum || plan_.method == Method::nesterov;
    advice = fmt::format("the steps overshoot and go past the {}, so try a smaller {}{}",
                         words_.minimum, rate, has_momentum ? fmt::format(" or {}", momentum) : "");
  }
  if (!plan_.rate && plan_.method != Method::automatic)
    advice += ", or try " + set_to(method, "auto");
  const Objective::Traits& traits = evaluator_.traits();
  if (plan_.method == Method::automatic && traits.has_hessian && !traits.has_factor &&
      !evaluator_.is_constrained() && !traits.can_afford_hessian() &&
      traits.size <= kMostDenseUnknowns)
    advice = fmt::format("try {}, or {}", set_to(method, "newton"), advice);
  return {Reason::out_of_steps,
          fmt::format("after {} {}{}, which is the limit, {}; {}", step_budget(plan_),
                      plan_.batch ? "epoch" : "step", step_budget(plan_) == 1 ? "" : "s",
                      slope_report(point, verdict), advice)};
}

Ending Explainer::ran_away(const Point& point) const {
  const Index variable = evaluator_.path().largest_growth(point.x).variable;
  return {Reason::runaway,
          fmt::format("the objective keeps {}: it is {:.6g} at {} = {:.6g}, so there may be no {}; "
                      "check the formula's signs, or add {}",
                      words_.falling, setting_.sign() * point.value, name(variable),
                      point.x(variable), words_.minimum, Option::bounds)};
}

Ending Explainer::diverged(std::int64_t steps) const {
  const std::string advice =
      plan_.rate
          ? fmt::format(
                "try a smaller {} than {:g}, or leave it out to have the steps chosen for you",
                Option::rate, *plan_.rate)
          : fmt::format("try a larger {}", Option::batch);
  return {Reason::overshoot,
          fmt::format(
              "the steps are too long and overshoot: by step {} the objective was far worse than "
              "at the start, or undefined; the point shown is the best that the run passed; {}",
              steps, advice)};
}

Ending Explainer::without_optimum(const NoOptimum& why) const {
  if (why.reason == Reason::collapse) {
    return {why.reason,
            fmt::format(
                "{}; write it as a distance from the curve, or {} a parameter that sets its scale",
                why.cause, Option::fix)};
  }
  if (why.reason == Reason::spike) {
    return {why.reason,
            fmt::format(
                "{}, which is no answer; keep the width from zero with {}, or use fewer parameters",
                why.cause, Option::bounds)};
  }
  // Only a formula, which has a Hessian, takes a penalty.
  const std::string penalty =
      evaluator_.traits().has_hessian ? fmt::format("{}, ", Option::l2) : "";
  return {Reason::separable,
          fmt::format("{}, so no finite parameters are best; add {}{} or more data", why.cause,
                      penalty, Option::bounds)};
}

Status status_of(Reason reason) {
  using enum Reason;
  switch (reason) {
    case minimum:
    case minimum_on_kink:
    case ill_conditioned:
    case root:
    case one_of_equal_minima: return Status::converged;
    case out_of_steps:
    case out_of_calls: return Status::step_limit;
    case overshoot: return Status::diverged;
    case runaway:
    case asymptote:
    case pole:
    case spike:
    case collapse:
    case separable: return Status::unbounded;
    case conflict: return Status::infeasible;
    case interrupted: return Status::interrupted;
    default: return Status::stalled;
  }
}

}  // namespace talweg
