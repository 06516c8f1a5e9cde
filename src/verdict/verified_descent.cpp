#include "verdict/verified_descent.hpp"

#include <algorithm>
#include <utility>

#include "solve/preconditioned.hpp"
#include "verdict/blocks.hpp"
#include "verdict/constrained_descent.hpp"
#include "verdict/evident.hpp"
#include "verdict/null_space_search.hpp"
#include "verdict/reported_run.hpp"
#include "verdict/roots.hpp"
#include "verdict/smoothing.hpp"
#include "verdict/turns.hpp"
#include "verdict/valley_floor.hpp"
#include "verdict/watchdog.hpp"

namespace talweg {
namespace {

/// Steps between tries of a shortcut. A method that suits its problem is done before the first.
constexpr std::int64_t kStepsBeforeSmoothing = 50;
constexpr std::int64_t kStepsBeforeBlocks = 10;
constexpr std::int64_t kStepsBeforeNullSpace = 20;
constexpr std::int64_t kStepsBeforePreconditioning = 10;
constexpr std::int64_t kStepsBeforeWatchdog = 100;

/// A descent resumes from each lower point that the verdict finds. After this many, the gains are
/// likely to be rounding, so eight digits will do.
constexpr int kStrictResumptions = 3;

/// Each variable may have a saddle or a kink of its own to get past, on the way out and back.
int most_resumptions(Index size) { return 60 + 2 * static_cast<int>(std::min(size, kFewUnknowns)); }

class UntilVerified final : public ReportedRun {
 public:
  UntilVerified(Descent& descent, const Setting& setting, const Plan& plan)
      : ReportedRun(descent, setting, plan), turns_(descent, plan) {}

 private:
  void at_start(Descent& /*descent*/) override {
    record(false);
    // Before its first evaluation, a step may decompose a large matrix.
    evaluator_.throw_if_stopped();
    step_to_better_blocks();
  }

  void after_step(Descent& /*descent*/) override {
    run_.method = descent_.method();
    report_step(true);
    if (descent_.is_stopped()) return;
    // A callable's smoothing takes a gradient for each variable at each step.
    const std::int64_t before_smoothing =
        evaluator_.traits().is_callable ? kStepsBeforeNextMethod : kStepsBeforeSmoothing;
    if (descent_.steps() % before_smoothing == 0 && step_on_smoothed()) return;
    if (descent_.steps() % kStepsBeforeBlocks == 0) step_to_better_blocks();
    if (descent_.steps() % kStepsBeforeNullSpace == 0) step_in_null_space();
    if (descent_.steps() % kStepsBeforePreconditioning == 0) step_with_same_factor();
    if (descent_.steps() >= next_watchdog_) step_to_root();
    if (!turns_.is_crawling()) return;
    if (evaluator_.traits().has_few_variables()) step_along_valley();
    take_next_method();
  }

  void without_step(Descent& /*descent*/, StepOutcome outcome) override {
    if (outcome == StepOutcome::not_finite) return end_after_overflow();
    descent_.complete_point(Need::gradient);
    // Biased slopes can lead a method back up from a point that the verdict found by values.
    if (resumed_at_ && resumed_at_->value < point_.value - point_.noise)
      descent_.replace_point(*std::exchange(resumed_at_, std::nullopt));
    if (!plan_.has_fixed_steps()) {
      if (evaluator_.objective().raise_precision(point_)) return evaluate_anew();
      snap_to_bounds();
      refine_last_bits();
    }
    const Strictness strictness =
        resumptions_ < kStrictResumptions ? Strictness::last_digit : Strictness::eight_digits;
    Verdict verdict =
        judge(evaluator_, point_, plan_.has_fixed_steps() ? Strictness::brief : strictness);
    remaining_ = verdict.remaining;

    const bool is_sloping = verdict.kind == Verdict::Kind::sloping;
    const bool is_on_kink = verdict.kind == Verdict::Kind::on_kink;
    const bool has_resumed_often = resumptions_ > kStrictResumptions;
    if (may_be_noise(verdict) && evaluator_.objective().bound_noise(point_)) return evaluate_anew();
    if ((is_sloping || is_on_kink || has_resumed_often) && step_on_smoothed()) return;
    if ((plan_.has_fixed_steps() && is_sloping) || (plan_.rate && verdict.lower))
      return end_unless_moved(verdict);
    const bool may_resume = resumptions_ < most_resumptions(point_.x.size());
    std::optional<Ending> of_blocks;
    if (!verdict.lower || !may_resume) of_blocks = add_verdict_on_blocks(verdict);
    if (verdict.lower && may_resume) return resume_from(std::move(*verdict.lower), verdict);
    if (of_blocks) return end(std::move(*of_blocks));
    if (!turns_.try_another(verdict)) return end_as_judged(verdict);
    if (descent_.steps() == 0) run_.method = descent_.method();
  }

  /// Noise that was underestimated looks like a slope, a kink or a lower point, and in a fit that
  /// is all but exact like a minimum.
  [[nodiscard]] bool may_be_noise(const Verdict& verdict) const {
    constexpr double kAllButExact = 1e-6;  // The residuals, over the terms that cancel in them.
    const Objective::Traits& traits = evaluator_.traits();
    const bool is_all_but_exact = std::sqrt(std::abs(point_.value)) < kAllButExact * point_.terms &&
                                  traits.has_hessian && !traits.quadratic;
    const bool has_failed = traits.gradient_is_estimated ? !verdict.is_minimum()
                                                         : verdict.kind == Verdict::Kind::sloping;
    // Beside a jump in a fitted function there is always a point that is a little lower.
    const bool is_fit_in_trouble = has_failed && traits.has_factor && traits.gradient_is_estimated;
    return (has_failed && !verdict.lower) || is_fit_in_trouble ||
           verdict.kind == Verdict::Kind::on_kink || resumptions_ > kStrictResumptions ||
           is_all_but_exact;
  }

  void resume_from(Point lower, const Verdict& verdict) {
    ++resumptions_;
    if (evaluator_.traits().is_callable && !plan_.has_fixed_steps()) resumed_at_ = lower;
    step_to(std::move(lower));
    const bool is_last_digits = verdict.remaining <= least_measurable(point_);
    // A first lower point may only have come from better differences.
    const bool is_early = turns_.is_thrifty() && resumptions_ < kStrictResumptions;
    const bool method_has_failed =
        verdict.kind == Verdict::Kind::sloping && !is_last_digits && !is_early;
    method_has_failed ? take_next_method() : descent_.restart_method();
  }

  void end_as_judged(Verdict& verdict) {
    if (verdict.refined && verdict.refined->x != point_.x && descent_.has_steps_left())
      step_to(std::move(*verdict.refined));
    if (verdict.precision.size() > 0) {
      run_.noise = verdict.noise;
      run_.precision = to_std(verdict.precision);
    }
    if (!descent_.is_stopped()) end(explain_.judged(point_, verdict));
  }

  void at_step_limit(Descent& /*descent*/) override {
    descent_.complete_point(Need::gradient);
    Verdict verdict = judge(evaluator_, point_, Strictness::brief);
    remaining_ = verdict.remaining;
    std::optional<Ending> of_blocks;
    if (verdict.is_minimum()) of_blocks = add_verdict_on_blocks(verdict);
    if (of_blocks) {
      end(std::move(*of_blocks));
    } else if (verdict.is_minimum()) {
      end_as_judged(verdict);
    } else {
      end_out_of_steps(verdict);
    }
  }

  /// A lower point overturns the verdict. Returns a block's ending if that says more than the
  /// verdict.
  std::optional<Ending> add_verdict_on_blocks(Verdict& verdict) {
    if (evaluator_.traits().block_count == 0) return std::nullopt;
    BlockFindings blocks = verify_blocks(evaluator_, point_, setting_);
    if (blocks.lower) verdict = {.kind = Verdict::Kind::saddle, .lower = std::move(blocks.lower)};
    const bool is_minimum = blocks.worst && status_of(blocks.worst->reason) == Status::converged;
    return is_minimum && !verdict.is_minimum() ? std::nullopt : std::move(blocks.worst);
  }

  /// After the objective has changed its arithmetic.
  void evaluate_anew() {
    resumed_at_.reset();
    Point again = evaluator_.evaluate(point_.x, descent_.need());
    if (again.usable()) descent_.replace_point(std::move(again));
    descent_.restart_method();
  }

  /// Where the last bit of one parameter shows in the residuals, as for an offset of timestamps, no
  /// value can confirm a step, yet Newton's still corrects the others (iterative refinement).
  void refine_last_bits() {
    constexpr double kShows = 1e-12;  // Of the loss: a millionth of a typical residual.
    if (!(std::pow(kEpsilon * point_.terms, 2) > kShows * point_.value) ||
        evaluator_.box().bounded() || !point_.factor.has_pivots())
      return;
    Vector step;
    point_.factor.substitute(point_.gradient, step);
    // A longer step is the method's to take, or else comes from a singular factor.
    if (!(step.array().abs() <= kShortNewtonStep * point_.x.array().abs()).all()) return;
    Point refined = evaluator_.evaluate(point_.x + step, descent_.need());
    if (refined.usable() && !clearly_lower(point_, refined))
      descent_.replace_point(std::move(refined));
  }

  void take_next_method() {
    descent_.take_next_method();
    if (descent_.steps() == 0) run_.method = descent_.method();
  }

  [[nodiscard]] bool may_take_shortcut() const {
    return plan_.method == Method::automatic && descent_.has_steps_left();
  }

  /// One trust region for all the blocks makes each wait for the slowest.
  void step_to_better_blocks() {
    const Objective::Traits& traits = evaluator_.traits();
    if (traits.block_count == 0 || traits.quadratic || !may_take_shortcut()) return;
    if (std::optional<Point> lower = improve_blocks(evaluator_, point_)) step_to(std::move(*lower));
  }

  /// The shift that lets a sparse system be factored cuts its steps short there.
  void step_in_null_space() {
    if (!evaluator_.traits().is_sparse || !may_take_shortcut()) return;
    if (std::optional<Point> lower = search_null_space(evaluator_, point_))
      step_to(std::move(*lower));
  }

  void step_with_same_factor() {
    if (!suits_preconditioning(evaluator_.traits()) || !point_.has(Need::factor) ||
        !may_take_shortcut() || descent_.is_stopped())
      return;
    Point end = descend_preconditioned(evaluator_, point_, preconditioner_from(point_.factor));
    if (end.x != point_.x && !clearly_lower(point_, end)) step_to(std::move(end));
  }

  /// The waits lengthen, so that tries which fail are a small part of a long descent.
  void step_to_root() {
    constexpr std::int64_t kLongerWait = 3;
    next_watchdog_ *= kLongerWait;
    if (!may_take_shortcut() || descent_.is_stopped()) return;
    std::optional<Point> root = root_by_full_steps(evaluator_, point_.x);
    if (!root || !clearly_lower(*root, point_)) return;
    step_to(std::move(*root));
    descent_.restart_method();
  }

  /// Says whether it took a step.
  bool step_on_smoothed() {
    const Objective::Traits& traits = evaluator_.traits();
    if (!traits.may_have_kinks || !traits.has_few_variables() || !may_take_shortcut() ||
        smoothings_left_ == 0) {
      return false;
    }
    std::optional<Point> lower = descend_smoothed(evaluator_, point_);
    // The rounding suits the scale known so far, so a success may be bettered later.
    smoothings_left_ = lower ? smoothings_left_ - 1 : 0;
    if (!lower) return false;
    step_to(std::move(*lower));
    descent_.restart_method();
    return true;
  }

  /// A long crawl usually follows a curved valley, along which some variable changes its size.
  void step_along_valley() {
    constexpr double kStride = 3;  // Half a decade.
    Eigen::ArrayXd growth = (point_.x.array() / descent_.start_of_method().array()).log();
    growth = growth.isFinite().select(growth, 0);
    Index variable = 0;
    if (growth.abs().maxCoeff(&variable) == 0) return;
    Point ahead = stride_along_valley(evaluator_, point_, variable,
                                      growth(variable) > 0 ? kStride : 1 / kStride);
    if (clearly_lower(ahead, point_) && descent_.has_steps_left()) step_to(std::move(ahead));
  }

  /// A variable that has all but reached a bound is put on it, if that costs nothing.
  void snap_to_bounds() {
    const Box& box = evaluator_.box();
    if (!box.bounded()) return;
    const Vector near = kOnBound * evaluator_.path().travel();
    Vector x = ((point_.x - box.low).array() < near.array()).select(box.low, point_.x);
    x = ((box.high - x).array() < near.array()).select(box.high, x);
    if (x == point_.x) return;
    Point snapped = evaluator_.evaluate(x, descent_.need());
    if (snapped.usable() && !clearly_lower(point_, snapped))
      descent_.replace_point(std::move(snapped));
  }

  Turns turns_;
  int resumptions_ = 0;      ///< Better points that the verdict found.
  int smoothings_left_ = 4;  ///< Each takes a dozen descents.
  std::optional<Point> resumed_at_;
  /// Each of its steps factors a matrix, which takes as long as a gradient for each variable.
  std::int64_t next_watchdog_ = std::max<std::int64_t>(kStepsBeforeWatchdog, point_.x.size());
};

}  // namespace

Run descend(Objective& objective, const Vector& start, const Setting& setting, const Plan& plan) {
  if (setting.goal == Goal::root) return descend_to_root(objective, start, setting, plan);
  if (setting.constraints != nullptr) return descend_constrained(objective, start, setting, plan);
  Descent descent(objective, start, setting, plan);
  return UntilVerified(descent, setting, plan).run();
}

Run descend_on(Path path, Objective& objective, const Vector& start, const Setting& setting,
               const Plan& plan) {
  Descent descent(objective, start, setting, plan, std::move(path));
  return UntilVerified(descent, setting, plan).run();
}

}  // namespace talweg
