#include "verdict/explain.hpp"

#include <fmt/format.h>

#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace talweg {

using Kind = Verdict::Kind;

std::string Explainer::name(Index variable) const {
  return names_.empty() ? fmt::format("x[{}]", variable) : printable(names_[variable]);
}

std::string Explainer::slope_report(const Point& point, const Verdict& verdict) const {
  const Vector downhill = evaluator_.box().unblocked(point.x, -point.gradient);
  std::string report = fmt::format("the gradient has length {:.3g}", downhill.stableNorm());
  if (verdict.remaining > 0) {
    report += fmt::format(" and the objective could fall by about {:.3g} more", verdict.remaining);
  }
  return report;
}

Ending Explainer::judged(const Point& point, const Verdict& verdict) const {
  using enum Option;
  const double value = point.x(verdict.variable);
  if (verdict.noise > 0 && verdict.kind != Kind::not_unique) {
    Index loosest = 0;
    const double reach = verdict.precision.maxCoeff(&loosest);
    return {Reason::minimum,
            fmt::format("no step that was tried goes lower by more than the function's noise, of "
                        "about {:.1g}; within that, {} can move by {:.1g}",
                        verdict.noise, name(loosest), reach)};
  }
  switch (verdict.kind) {
    case Kind::minimum:
      if (verdict.directions_tried > 0) {
        return {Reason::minimum,
                fmt::format("no step goes lower, and the objective rises in the {} directions that "
                            "were tried, which were chosen for their low curvature",
                            verdict.directions_tried)};
      }
      return {Reason::minimum, "no step goes lower, and the objective rises in every direction"};
    case Kind::saddle:
      if (!plan_.rate) break;
      return {Reason::saddle,
              fmt::format("there is no slope to follow, but this is a maximum, a saddle or an "
                          "inflection: a lower point is near; try another {}, or no {}",
                          start, rate)};
    case Kind::shrinks_away:
      return {Reason::asymptote,
              fmt::format("the objective levels off at {:.6g} as {} shrinks past {:.6g} towards 0, "
                          "where the model breaks down; limit it with {} or try another {}",
                          point.value, name(verdict.variable), value, bounds, start)};
    case Kind::on_kink:
      return {Reason::minimum_on_kink,
              "the minimum is on a kink, where the slopes on all sides cancel"};
    case Kind::not_unique:
      return {Reason::one_of_equal_minima,
              fmt::format("this is one of many equal minima: {} can change at no cost",
                          name(verdict.variable))};
    case Kind::ill_conditioned:
      return {Reason::ill_conditioned,
              fmt::format("no step goes lower, but {} is so nearly a combination of the others "
                          "that it may have few right digits",
                          name(verdict.variable))};
    case Kind::plateau:
      return {Reason::plateau,
              fmt::format("the objective has stopped responding to {} at {:.6g}, so this is a "
                          "plateau and not a minimum; try another {}, or {}",
                          name(verdict.variable), value, start, global)};
    case Kind::levels_off:
      return {Reason::asymptote,
              fmt::format("the objective levels off at {:.6g} as {} runs on past {:.6g}, so no "
                          "finite value is best; limit it with {} or try another {}",
                          point.value, name(verdict.variable), value, bounds, start)};
    case Kind::pole:
      if (evaluator_.traits().has_factor) {
        return {Reason::pole,
                fmt::format("the last digits of the parameters decide the fit, as when terms grow "
                            "and cancel, so this is no minimum; add {} or try another {}",
                            bounds, start)};
      }
      return {Reason::pole,
              fmt::format("the objective falls without limit towards a pole, and is {:.6g} here; "
                          "check the formula's signs, or add {}",
                          point.value, bounds)};
    default: break;
  }
  if (evaluator_.met_minus_infinity() ||
      evaluator_.path().largest_growth(point.x).factor > kSuspectGrowth) {
    return ran_away(point);
  }
  if (verdict.kind == Kind::edge) {
    return {Reason::domain_edge,
            fmt::format(
                "the objective falls towards points where it {}; if the minimum is on that "
                "edge, state the edge with {}",
                !evaluator_.traits().has_hessian ? "jumps or is not a number" : "is not a number",
                bounds)};
  }
  return {
      Reason::no_progress,
      fmt::format("the steps make no more progress, although {}; try {}another {}",
                  slope_report(point, verdict),
                  plan_.method == Method::automatic ? "" : set_to(method, "auto") + " or ", start)};
}

Ending Explainer::out_of_steps(const Point& point, const Verdict& verdict, Pace pace) const {
  using enum Option;
  std::string advice = fmt::format("allow more with {}", steps);
  if (plan_.rate && pace == Pace::too_small)
    advice = fmt::format("try a larger {} or more {}", rate, steps);
  if (plan_.rate && pace == Pace::oscillating)
    advice = fmt::format("the steps jump to and fro across the valley, so try a smaller {}", rate);
  if (!plan_.rate && plan_.method != Method::automatic)
    advice += ", or try " + set_to(method, "auto");
  const Objective::Traits& traits = evaluator_.traits();
  if (plan_.method == Method::automatic && traits.has_hessian && !traits.has_factor &&
      !traits.can_afford_hessian() && traits.size <= kMostDenseUnknowns)
    advice = fmt::format("try {}, or {}", set_to(method, "newton"), advice);
  return {Reason::out_of_steps,
          fmt::format("after {} {} {}; {}", step_budget(plan_), plan_.batch ? "epochs" : "steps",
                      slope_report(point, verdict), advice)};
}

Ending Explainer::ran_away(const Point& point) const {
  const Index variable = evaluator_.path().largest_growth(point.x).variable;
  return {Reason::runaway,
          fmt::format("the objective keeps falling: it is {:.6g} at {} = {:.6g}; check the "
                      "formula's signs, or add {}",
                      point.value, name(variable), point.x(variable), Option::bounds)};
}

Ending Explainer::diverged(std::int64_t steps) const {
  const std::string advice =
      plan_.rate ? fmt::format("try a smaller {} than {:g}, or none", Option::rate, *plan_.rate)
                 : fmt::format("try a larger {}", Option::batch);
  return {Reason::overshoot,
          fmt::format("the steps overshoot, and by step {} the objective had grown out of hand or "
                      "was not a number; the best point met is shown; {}",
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
    case interrupted: return Status::interrupted;
    default: return Status::stalled;
  }
}

}  // namespace talweg
