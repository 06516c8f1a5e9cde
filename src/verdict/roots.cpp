#include "verdict/roots.hpp"

#include <fmt/format.h>

#include <array>
#include <numbers>

#include "solve/constrained/states.hpp"
#include "solve/search/runs.hpp"
#include "support/diagnostics.hpp"
#include "support/random.hpp"
#include "support/text.hpp"
#include "verdict/explain.hpp"
#include "verdict/verified_descent.hpp"

namespace talweg {
namespace {

Eigen::ArrayX<bool> equalities_of(const Constraints& constraints) {
  return constraints.limits().low.array() == constraints.limits().high.array();
}

/// Whether smooth equations go on holding as some variable grows, and not as it shrinks. They then
/// hold only by rounding, as tanh(x) = 1 does at 20.
bool holds_by_rounding(const Vector& x, const Vector& start, const Setting& setting) {
  // No multiple of a periodic equation's root is so far from it.
  constexpr double kOutward = std::numbers::sqrt3;
  constexpr double kInward = std::numbers::inv_sqrt3;
  constexpr std::array kShrinkings{1e-1, 1e-4, 1e-16};
  if (setting.constraints->may_have_kinks() || x.size() > kFewUnknowns) return false;
  const Eigen::ArrayX<bool> is_equality = equalities_of(*setting.constraints);
  const auto scaled = [&](Index i, double factor) {
    Vector moved = x;
    moved(i) *= factor;
    return moved;
  };
  const auto holds_at = [&](const Vector& moved) {
    return setting.box.project(moved) == moved &&
           (ConstraintsAtEnd(setting, moved, (x - start).cwiseAbs()).is_met() || !is_equality)
               .all();
  };
  // To leave the domain, as y*log(x - 1) does, is not to fail.
  const auto fails_at = [&](const Vector& moved) {
    return setting.box.project(moved) == moved && all_finite(setting.constraints->values(moved)) &&
           !holds_at(moved);
  };
  for (Index i = 0; i < x.size(); ++i) {
    const auto fails_inward = [&](double share) { return fails_at(scaled(i, share * kInward)); };
    if (std::abs(x(i)) > kNoMove * std::abs(start(i)) && holds_at(scaled(i, kOutward)) &&
        holds_at(scaled(i, kOutward * kOutward * kOutward)) &&
        std::ranges::any_of(kShrinkings, fails_inward))
      return true;
  }
  return false;
}

/// Whether some smooth equation and all its terms are zero all around x, though not everywhere.
/// Only underflow does that, as it does to exp(-1/x^2) at 0.019.
bool holds_by_underflow(const Vector& x, const Vector& start, const Setting& setting) {
  constexpr double kMove = 1e-6;  // Of each variable's size. A root is then known to six digits.
  if (setting.constraints->may_have_kinks()) return false;
  const auto underflows_at = [&](const Vector& place) -> Eigen::ArrayX<bool> {
    const ConstraintValues at =
        setting.constraints->values_and_slopes(setting.box.project(place), setting.box);
    return equalities_of(*setting.constraints) && at.values.array().abs() < kUnderflow &&
           at.noise.array() < kUnderflow;
  };
  if (!underflows_at(x).any()) return false;
  Random random(0);
  // A far start says nothing of what lies near zero.
  const Vector sizes = x.cwiseAbs().cwiseMax(start.cwiseAbs().cwiseMin(1));
  const Vector move = sizes.unaryExpr(
      [&](double size) { return kMove * (size > 0 ? size : 1) * random.uniform(1, 2); });
  const Eigen::ArrayX<bool> is_zero_everywhere =
      underflows_at(start) && underflows_at(x.array() + 1);
  return (underflows_at(x + move) && underflows_at(x - move) && !is_zero_everywhere).any();
}

/// Nothing if the run's own ending stands.
std::optional<Ending> ending_as_root(const Run& run, const ConstraintsAtEnd& at_end,
                                     const Vector& start, const Setting& setting) {
  if (run.status == Status::interrupted) return std::nullopt;
  const Vector x = to_vector(run.parameters);
  const bool only_seems_to_hold = at_end.are_met() && (holds_by_rounding(x, start, setting) ||
                                                       holds_by_underflow(x, start, setting));
  const bool is_level = run.status == Status::unbounded || run.reason == Reason::plateau;
  // Past an inequality's limit the violation is truly level.
  const bool has_inequality = !equalities_of(*setting.constraints).all();
  if (at_end.are_met() && !only_seems_to_hold && (has_inequality || !is_level)) {
    return run.reason == Reason::one_of_equal_minima || is_level
               ? Ending{Reason::one_of_equal_minima,
                        "this is one of many solutions, which lie side by side"}
               : Ending{Reason::root, "every equation holds, to its last digits"};
  }
  if (at_end.has_unresolved() || run.reason == Reason::pole) return unresolved(run.constraints);
  if (is_level || only_seems_to_hold) {
    std::vector<std::string> texts;
    for (const ConstraintState& state : run.constraints) {
      if (!state.is_met || at_end.are_met()) texts.push_back(quoted_text(state.text));
    }
    return Ending{
        Reason::conflict,
        fmt::format("no point near here meets {}, and the gap only levels off on the way to "
                    "the one shown; that is a local finding, so another {} or {} may find one",
                    listed(texts), Option::start, Option::global)};
  }
  if (run.converged() || run.reason == Reason::domain_edge)
    return in_conflict(run.constraints, at_end.held_variables());
  return std::nullopt;
}

}  // namespace

Run descend_to_root(Objective& violation, const Vector& start, const Setting& setting,
                    const Plan& plan) {
  const Setting unconstrained{setting.box, setting.names, setting.monitor};
  Run run = descend(violation, start, unconstrained, plan);
  if (std::isnan(run.objective)) return run;
  const auto at_end_of = [&](const Run& ended) {
    const Vector x = to_vector(ended.parameters);
    return ConstraintsAtEnd(setting, x, (x - start).cwiseAbs());
  };
  // In the units of a far start, one constraint's rounding can hide another's violation. And a
  // given rate stops at eight digits.
  const bool is_limited =
      (plan.steps && !plan.is_silent) || plan.rate || run.status == Status::step_limit;
  const ConstraintsAtEnd first = at_end_of(run);
  if ((run.converged() || !is_limited) && !setting.monitor.stopped() && !first.are_met_exactly() &&
      run.objective > plan.enough.value_or(-1)) {
    const Vector x = to_vector(run.parameters);
    const Plan polish =
        plan.rate ? Plan{.history = plan.history, .is_silent = plan.is_silent} : plan;
    // What is all but met needs the units of the point alone, without those of the way there.
    const auto rescaled = first.are_met() ? violation_from(x, setting)() : first.violation();
    Run again = descend(*rescaled, x, unconstrained, polish);
    run.work += again.work;
    again.work = run.work;
    const ConstraintsAtEnd second = at_end_of(again);
    if (first.are_met() ? second.are_met_exactly() : !second.has_unresolved()) {
      prepend_steps(std::move(run), again);
      run = std::move(again);
    }
  }
  run.factor.reset();
  const ConstraintsAtEnd last = at_end_of(run);
  run.constraints = last.states();
  if (std::optional<Ending> ending = ending_as_root(run, last, start, setting))
    end_as(run, std::move(*ending));
  if (run.reason == Reason::conflict && last.are_met()) {
    for (ConstraintState& state : run.constraints) state.is_met = state.active = false;
  }
  return run;
}

}  // namespace talweg
