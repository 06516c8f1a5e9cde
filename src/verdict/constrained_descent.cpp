#include "verdict/constrained_descent.hpp"

#include <utility>

#include "solve/constrained/projection.hpp"
#include "solve/constrained/states.hpp"
#include "verdict/constrained_smoothing.hpp"
#include "verdict/constrained_verdict.hpp"
#include "verdict/reported_run.hpp"
#include "verdict/roots.hpp"

namespace talweg {
namespace {

class UntilConstrainedMinimum final : public ReportedRun {
 public:
  UntilConstrainedMinimum(Descent& descent, const Setting& setting, const Plan& plan,
                          bool may_smooth)
      : ReportedRun(descent, setting, plan),
        may_smooth_(
            may_smooth && !plan.has_fixed_steps() &&
            (evaluator_.traits().may_have_kinks || evaluator_.constraints().may_have_kinks())) {}

  Run run_with_states() {
    Run run = ReportedRun::run();
    if (std::isnan(run.objective)) return run;
    const Vector x = to_vector(run.parameters);
    const ConstraintsAtEnd at_end(setting_, x, evaluator_.path().usual_travel(x));
    const bool is_unresolved =
        at_end.has_unresolved() || (at_end.has_saturated() && run.converged());
    if (is_unresolved && run.status != Status::interrupted)
      end_as(run, unresolved(at_end.states()));
    if (run.converged() && !at_end.exact_point() && !is_met_at_own_scale(x, run)) return run;
    run.constraints = at_end.states(run.converged() ? multipliers_ : Vector());
    return run;
  }

 private:
  using Kind = Verdict::Kind;
  static constexpr int kStrictResumptions = 3;
  static constexpr std::int64_t kStepsOfSearch = 1000;

  /// For constraints that are met only by standing for zero, as x >= 2e-15 and x <= 1e-15 seem to
  /// be after a start of 1. If they cannot be met near x, the run ends as the search does.
  bool is_met_at_own_scale(const Vector& x, Run& run) {
    Run search = descend_to_root(*violation_from(x, setting_)(), x, setting_,
                                 {.steps = kStepsOfSearch, .is_silent = true});
    constexpr double kNear = 1e-6;  // Of each variable's size.
    const auto is_met = [](const ConstraintState& state) { return state.is_met; };
    const bool are_met = std::ranges::all_of(search.constraints, is_met);
    const Vector reach = kNear * evaluator_.path().positive_lengths(x);
    const bool is_near = ((to_vector(search.parameters) - x).array().abs() <= reach.array()).all();
    if (search.status == Status::interrupted || (are_met && is_near)) return true;
    if (are_met)
      search.constraints = ConstraintsAtEnd(setting_, x, Vector::Zero(x.size())).states();
    end_as(run, search.status == Status::infeasible && !has_met_exactly_
                    ? Ending{search.reason, std::move(search.message)}
                    : unresolved(search.constraints));
    run.constraints = std::move(search.constraints);
    return false;
  }

  void at_start(Descent& /*descent*/) override {
    record(false);
    evaluator_.throw_if_stopped();
    note_if_feasible();
    checkpoint_ = {.x = point_.x, .value = point_.value};
    // Its start has been projected, so there may be no such point.
    if (plan_.has_fixed_steps() && feasible_.x.size() == 0) seek_feasible_point();
  }

  void after_step(Descent& /*descent*/) override {
    constexpr std::int64_t kStepsBeforeSmoothing = 100;
    report_step(true);
    if (descent_.is_stopped() || plan_.has_fixed_steps()) return;
    note_if_feasible();
    if (descent_.steps() >= kStepsBeforeSmoothing && step_on_smoothed()) return;
    constexpr double kMostGrowth = 1e30;  // Far past this, the terms of a constraint overflow.
    if (evaluator_.path().largest_growth(point_.x).factor > kMostGrowth) {
      if (is_feasible(evaluator_, point_)) return end(explain_.ran_away(point_));
      move_to(feasible_.x.size() > 0 ? feasible_.x : evaluator_.path().start());
      return seek_feasible_point();
    }
    if (is_crawling()) without_step(descent_, StepOutcome::settled);
  }

  /// Whether many steps have changed next to nothing, as they do where no multipliers exist.
  bool is_crawling() {
    constexpr std::int64_t kStepsBetweenChecks = 200;
    constexpr double kShortWay = 0.05;      // In the units.
    constexpr double kLittleChange = 1e-4;  // Of the whole fall.
    if (descent_.steps() % kStepsBetweenChecks != 0) return false;
    const Point before = std::exchange(checkpoint_, {.x = point_.x, .value = point_.value});
    return Units(evaluator_, point_).size_of(point_.x - before.x) < kShortWay &&
           (std::abs(point_.value - before.value) <=
                kLittleChange * evaluator_.path().fall_to(point_) ||
            !is_feasible(evaluator_, point_));
  }

  void without_step(Descent& /*descent*/, StepOutcome outcome) override {
    constexpr int kMostResumptions = 30;
    constexpr int kMostRestarts = 2;
    if (outcome == StepOutcome::not_finite) return end_after_overflow();
    Verdict verdict = judged(resumptions_ < kStrictResumptions ? Strictness::last_digit
                                                               : Strictness::eight_digits);
    if (verdict.is_minimum()) return end_as_judged(std::move(verdict));
    if (verdict.kind == Kind::infeasible) {
      if (!step_on_smoothed()) seek_feasible_point();
      return;
    }
    if (plan_.has_fixed_steps()) return end_unless_moved(verdict);
    if (verdict.lower && resumptions_++ < kMostResumptions) return resume_from(verdict.lower->x);
    if (verdict.kind != Kind::sloping) return end_as_judged(std::move(verdict));
    // Noise that was underestimated looks like a slope.
    if (evaluator_.objective().raise_precision(point_) ||
        evaluator_.objective().bound_noise(point_))
      return resume_from(point_.x);
    if (step_on_smoothed()) return;
    if (restarts_++ < kMostRestarts) return descent_.restart_method();
    end_as_judged(std::move(verdict));
  }

  void at_step_limit(Descent& /*descent*/) override {
    Verdict verdict = judged(Strictness::brief);
    if (verdict.is_minimum()) return end_as_judged(std::move(verdict));
    end_out_of_steps(verdict);
  }

  Verdict judged(Strictness strictness) {
    Verdict verdict = judge_constrained(evaluator_, point_, strictness);
    remaining_ = verdict.remaining;
    return verdict;
  }

  void end_as_judged(Verdict verdict) {
    multipliers_ = std::move(verdict.multipliers);
    end(explain_.judged(point_, verdict));
  }

  void note_if_feasible() {
    if (point_.value >= feasible_.value || !is_feasible(evaluator_, point_)) return;
    // The way to the constraints is no sign of a fall without end, nor is that from a tiny start.
    const auto [variable, growth] = evaluator_.path().largest_growth(point_.x);
    if (growth > kSuspectGrowth &&
        (feasible_.x.size() == 0 || std::abs(point_.x(variable)) < kSuspectGrowth))
      evaluator_.path().assume_travel(point_.x.cwiseAbs());
    feasible_ = {.x = point_.x, .value = point_.value};
    has_met_exactly_ |= met_exactly(evaluator_.constraints(), point_.constraints).all();
  }

  /// Says whether the objective can be evaluated there.
  bool move_to(const Vector& x) {
    Point point = evaluator_.evaluate(x, descent_.need());
    if (!point.usable()) return false;
    if (x == point_.x || !descent_.has_steps_left()) {
      descent_.replace_point(std::move(point));
    } else {
      step_to(std::move(point));
    }
    note_if_feasible();
    return true;
  }

  void resume_from(const Vector& x) {
    move_to(x);
    descent_.restart_method();
  }

  /// A run that has met a feasible point goes back to that, and never ends as infeasible.
  void seek_feasible_point() {
    constexpr int kMostSearches = 8;
    constexpr double kAllButMet = 1e-24;  // Of the sum of squares, in the units.
    constexpr double kEscaped = 0.25;  // Of that at first. The method's own steps then take over.
    if (searches_++ == kMostSearches) {
      if (feasible_.x.size() > 0) move_to(feasible_.x);
      return end_as_judged(judged(Strictness::brief));
    }
    const auto violation =
        ConstraintsAtEnd(setting_, point_.x, evaluator_.path().usual_travel(point_.x)).violation();
    const double enough = kEscaped * violation->evaluate(point_.x, Need::value).value;
    Run search = descend_to_root(*violation, point_.x, setting_,
                                 {.steps = kStepsOfSearch, .is_silent = true, .enough = enough});
    if (!evaluator_.traits().is_callable) evaluator_.objective().count(search.work);
    evaluator_.throw_if_stopped();
    const bool has_escaped = search.converged() || search.objective <= std::max(enough, kAllButMet);
    if (!has_escaped && feasible_.x.size() > 0) return resume_from(feasible_.x);
    if (has_escaped || search.status != Status::infeasible)
      return resume_from(to_vector(search.parameters));
    move_to(to_vector(search.parameters));
    if (!descent_.is_stopped()) end({search.reason, std::move(search.message)});
  }

  /// Says whether the run has ended, or else goes on from a lower point.
  bool step_on_smoothed() {
    if (!std::exchange(may_smooth_, false) || !descent_.has_steps_left()) return false;
    const auto run_to_verdict = [](Descent& descent, const Setting& setting, const Plan& plan) {
      UntilConstrainedMinimum rule(descent, setting, plan, /*may_smooth=*/false);
      Run run = rule.run();
      return ConstrainedEnd{std::move(run), std::move(rule.multipliers_)};
    };
    std::optional<SmoothedEnd> smoothed =
        continue_from_smoothed(evaluator_, point_, setting_, run_to_verdict);
    if (!smoothed) return false;
    if (smoothed->multipliers.size() == 0) {
      if (evaluator_.evaluate(smoothed->x, Need::value).value >= feasible_.value) return false;
      resume_from(smoothed->x);
      return true;
    }
    if (!move_to(smoothed->x)) return false;
    if (descent_.is_stopped()) return true;
    Point reached = point_;
    reached.multipliers = smoothed->multipliers;
    Verdict verdict = judge_constrained(evaluator_, std::move(reached), Strictness::eight_digits);
    if (verdict.lower) {
      may_smooth_ = resumptions_++ < kStrictResumptions;
      resume_from(verdict.lower->x);
      return true;
    }
    // On a kink, either side's gradient shows a slope.
    if (verdict.kind == Kind::sloping)
      verdict = {.kind = Kind::on_kink, .multipliers = std::move(smoothed->multipliers)};
    end_as_judged(std::move(verdict));
    return true;
  }

  bool may_smooth_;
  Point feasible_;  ///< The lowest so far.
  bool has_met_exactly_ = false;
  Point checkpoint_;
  Vector multipliers_;
  int resumptions_ = 0;
  int restarts_ = 0;
  int searches_ = 0;
};

}  // namespace

Run descend_constrained(Objective& objective, const Vector& start, const Setting& setting,
                        const Plan& plan) {
  Vector first = start;
  if (plan.has_fixed_steps())
    first = Projection(Evaluator(objective, setting.box, setting.monitor, Path(start),
                                 setting.constraints))
                .of(start);
  Descent descent(objective, first, setting, plan);
  return UntilConstrainedMinimum(descent, setting, plan, /*may_smooth=*/true).run_with_states();
}

}  // namespace talweg
