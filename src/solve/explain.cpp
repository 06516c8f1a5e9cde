#include "solve/explain.hpp"

#include <fmt/format.h>

#include "solve/descend.hpp"
#include "support/text.hpp"

namespace talweg {

using Kind = Verdict::Kind;

std::string Explainer::name(Index variable) const {
  return names_.empty() ? fmt::format("x[{}]", variable) : printable(names_[variable]);
}

std::string Explainer::slope_report(const Point& point, const Verdict& verdict) const {
  const Vector downhill = terrain_.box().unblocked(point.x, -point.gradient);
  std::string report = fmt::format("the gradient has length {:.3g}", downhill.stableNorm());
  if (verdict.remaining > 0) {
    report += fmt::format(" and the objective could fall by about {:.3g} more", verdict.remaining);
  }
  return report;
}

Ending Explainer::judged(const Point& point, const Verdict& verdict) const {
  const std::string variable = name(verdict.variable);
  const double value = point.x(verdict.variable);
  switch (verdict.kind) {
    case Kind::minimum:
      return {Status::converged, "no step goes lower, and the objective rises in every direction"};
    case Kind::on_kink:
      return {Status::converged, "the minimum is on a kink, where the slopes on all sides cancel"};
    case Kind::not_unique:
      return {Status::converged,
              fmt::format("this is one of many equal minima: {} can change at no cost", variable)};
    case Kind::plateau:
      return {Status::stalled,
              fmt::format("the objective has stopped responding to {} at {:.6g}, so this is a "
                          "plateau and not a minimum; try another --start, or --global",
                          variable, value)};
    case Kind::levels_off:
      return {Status::unbounded,
              fmt::format("the objective levels off at {:.6g} as {} runs on past {:.6g}, so no "
                          "finite value is best; limit it with --bounds or try another --start",
                          point.value, variable, value)};
    case Kind::pole:
      return {Status::unbounded,
              fmt::format(
                  "the objective falls without limit towards a pole, and is {:.6g} here; check the "
                  "formula's signs, or add --bounds",
                  point.value)};
    default: break;
  }
  constexpr double kSuspectGrowth = 1e12;
  if (terrain_.met_minus_infinity() || terrain_.largest_growth(point.x).second > kSuspectGrowth) {
    return ran_away(point);
  }
  if (verdict.kind == Kind::edge) {
    return {Status::stalled,
            "the objective falls towards points where it is not a number; if the minimum is on "
            "that edge, state the edge with --bounds"};
  }
  return {Status::stalled,
          fmt::format("the steps make no more progress, although {}; try {}another --start",
                      slope_report(point, verdict),
                      plan_.method == Method::automatic ? "" : "--method auto or ")};
}

Ending Explainer::out_of_steps(const Point& point, const Verdict& verdict, Pace pace) const {
  std::string advice = "allow more with --steps";
  if (plan_.rate && pace == Pace::too_small) advice = "try a larger --rate or more --steps";
  if (plan_.rate && pace == Pace::oscillating) {
    advice = "the steps jump to and fro across the valley, so try a smaller --rate";
  }
  if (!plan_.rate && plan_.method != Method::automatic) advice += ", or try --method auto";
  return {Status::step_limit,
          fmt::format("after {} {} {}; {}", step_budget(plan_), plan_.batch ? "epochs" : "steps",
                      slope_report(point, verdict), advice)};
}

Ending Explainer::ran_away(const Point& point) const {
  const Index variable = terrain_.largest_growth(point.x).first;
  return {Status::unbounded,
          fmt::format("the objective keeps falling: it is {:.6g} at {} = {:.6g}; check the "
                      "formula's signs, or add --bounds",
                      point.value, name(variable), point.x(variable))};
}

Ending Explainer::diverged(std::int64_t steps) const {
  const std::string advice =
      plan_.rate ? fmt::format("try a smaller --rate than {:g}, or none", *plan_.rate)
                 : "try a larger --batch";
  return {Status::diverged,
          fmt::format("the steps overshoot, and by step {} the objective had grown out of hand or "
                      "was not a number; the best point met is shown; {}",
                      steps, advice)};
}

}  // namespace talweg
