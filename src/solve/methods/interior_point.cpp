// A primal-dual interior-point method with a filter line search, after Wächter and Biegler (2006).
// It differs in three ways: its units come from the point, and follow it; a predictor step chooses
// how fast the barrier shrinks; and once the active constraints show, SQP takes the last steps.
#include <utility>

#include "solve/constrained/damped_bfgs.hpp"
#include "solve/constrained/filter_line_search.hpp"
#include "solve/constrained/restoration.hpp"
#include "solve/constrained/sqp.hpp"
#include "solve/stepper.hpp"

namespace talweg {
namespace {

/// Notices steps that are accepted, and yet get nowhere.
class StallWatch {
 public:
  void record(const FilterLineSearch::Step& step) {
    constexpr double kNoStep = 1e-13;         // In the units: the rounding of a solve.
    constexpr int kIdleSteps = 3;             // The multipliers may still need a step or two.
    constexpr double kShortStep = 1e-2;       // Of Newton's.
    constexpr double kClearViolation = 1e-6;  // In the units. Under this, restoration cannot help.
    constexpr double kLittleLower = 0.9;      // Of the violation before.
    const bool is_idle = std::abs(step.to.value - step.from.value) <= step.from.value_noise &&
                         step.to.violation <= step.from.violation_noise;
    idle_steps_ += is_idle ? 1 : 0;
    is_at_rest = step.size < kNoStep || (is_idle && idle_steps_ % kIdleSteps == 0);
    rests_ += is_at_rest ? 1 : 0;
    const bool is_jammed =
        step.length < kShortStep &&
        step.to.violation > std::max(kClearViolation, kLittleLower * step.from.violation);
    jammed_steps_ = is_jammed ? jammed_steps_ + 1 : 0;
  }

  void begin_anew() {
    is_at_rest = false;
    jammed_steps_ = 0;
  }

  /// Against the limits, while the constraints are far from met (Wächter and Biegler, 2000).
  [[nodiscard]] bool is_jammed() const { return jammed_steps_ >= kMostJammedSteps; }
  [[nodiscard]] bool has_rested_often() const { return rests_ > kMostRests; }

  bool is_at_rest = false;  ///< This barrier problem can be solved no better.

 private:
  static constexpr int kMostJammedSteps = 10;
  static constexpr int kMostRests = 12;  // Each shrinks the barrier, by 30 decades in all.

  int idle_steps_ = 0;
  int jammed_steps_ = 0;
  int rests_ = 0;
};

class InteriorPoint final : public Stepper {
 public:
  InteriorPoint(Evaluator& evaluator, const Plan& plan)
      : evaluator_(evaluator),
        is_warm_(plan.starts_near_minimum || evaluator.traits().is_fit ||
                 evaluator.path().has_begun()),
        is_cautious_(plan.takes_other_path),
        program_(evaluator) {}

  [[nodiscard]] Need need() const override {
    if (evaluator_.traits().has_factor) return Need::factor;
    return evaluator_.traits().has_hessian ? Need::hessian : Need::gradient;
  }

  StepOutcome step(Point& point) override {
    if (is_finished_) return StepOutcome::settled;
    std::optional<Point> next;
    if (!barrier_) {
      next = begin(point, is_warm_ ? Barrier::kWarm : Barrier::kCold);
      if (!next) return StepOutcome::settled;
      if (is_cautious_ && !is_feasible(evaluator_, *next)) {
        if (std::optional<Point> feasible = restored(*next)) next = std::move(feasible);
      }
    }
    if (!next || next->x == point.x) next = next_point(point);
    if (!next) next = restored(point);
    if (!next) return StepOutcome::settled;
    point = std::move(*next);
    return StepOutcome::moved;
  }

 private:
  [[nodiscard]] Units units_at(const Point& point) const {
    return {evaluator_, point,
            quasi_newton_ ? quasi_newton_->entries() : entries_of(evaluator_.curvature_at(point))};
  }

  /// Returns the point, moved off its bounds. A second barrier is at least as strong as the first.
  std::optional<Point> begin(const Point& point, const Barrier::Start& start) {
    const Vector x =
        pushed_inside(levels_of(point), program_.limits(), units_at(point).all(), start.push)
            .head(point.x.size());
    Point inside = x == point.x ? point : evaluator_.evaluate(x, need());
    if (!inside.usable()) return std::nullopt;
    Units units = units_at(inside);
    if (evaluator_.path().steps() == 0) {
      constexpr double kShareOfUnit = 0.1;
      const Eigen::ArrayXd least = kShareOfUnit * units.variables;
      evaluator_.path().assume_travel((point.x.array().abs() < least).select(least, 0));
    }
    if (need() == Need::gradient && !quasi_newton_) quasi_newton_.emplace(units);
    double mu = start.mu * units.objective;
    if (barrier_) {
      // Units from a point where the method has just failed may be far too large.
      const double range = std::abs(inside.value) + std::abs(evaluator_.path().drop_to(inside));
      mu = std::max(barrier_->mu(), std::min(mu, start.mu * range));
    }
    barrier_ = std::make_unique<Barrier>(evaluator_, inside, std::move(units), start, mu);
    constexpr double kLongestMove = 100;  // The units then follow.
    constexpr double kCautiousMove = 0.5;
    search_ = std::make_unique<FilterLineSearch>(
        evaluator_, *barrier_,
        FilterLineSearch::Rules{need(), start.is_centred || is_cautious_,
                                is_cautious_ ? kCautiousMove : kLongestMove});
    search_->reset(inside);
    progress_.begin_anew();
    inside.multipliers = barrier_->multipliers();
    return inside;
  }

  void adopt(Units units, const Point& point) {
    barrier_->set_units(std::move(units));
    search_->reset(point);
  }

  void follow_units(const Units& units, const Point& point) {
    constexpr double kMostDrift = 30;
    constexpr int kMostChangesOfUnits =
        100;  // Each empties the filter, which alone prevents cycles.
    const Eigen::ArrayXd ratios = units.all().cwiseQuotient(barrier_->units().all());
    const double of_objective = units.objective / barrier_->units().objective;
    const double drift =
        std::max({ratios.maxCoeff(), 1 / ratios.minCoeff(), of_objective, 1 / of_objective});
    if (drift > kMostDrift && changes_of_units_++ < kMostChangesOfUnits) adopt(units, point);
  }

  std::optional<Point> next_point(const Point& point) {
    constexpr int kMostTries = 4;
    const Units units = units_at(point);
    follow_units(units, point);
    const Triplets hessian =
        quasi_newton_ ? quasi_newton_->entries()
                      : lagrangian_hessian(evaluator_, point, barrier_->now().multipliers);
    for (int tries = 0; tries < kMostTries; ++tries) {
      const std::optional<Barrier::Predictor> factored = barrier_->factor(point, hessian);
      if (!factored) break;
      const auto& [predictor, damping] = *factored;
      if (is_time_to_finish(predictor, damping)) {
        if (std::optional<Point> end = finished(point, predictor)) return end;
      }
      if (barrier_->shrink(point, predictor, std::exchange(progress_.is_at_rest, false)))
        adopt(units, point);
      if (!progress_.is_jammed() && !progress_.has_rested_often()) {
        if (auto step = search_->search(point, barrier_->corrected_direction(point, predictor)))
          return after(point, std::move(*step));
      }
      if (search_->merit_of(point, barrier_->now().levels).violation > kEightDigits) break;
      progress_.is_at_rest = true;
    }
    return std::nullopt;
  }

  Point after(const Point& from, FilterLineSearch::Step step) {
    progress_.record(step);
    if (quasi_newton_) {
      const Vector& multipliers = barrier_->now().multipliers;
      quasi_newton_->update(step.point.x - from.x, lagrangian_gradient(step.point, multipliers) -
                                                       lagrangian_gradient(from, multipliers));
    }
    return std::move(step.point);
  }

  /// After a try that fails, the next waits until the point is much nearer.
  bool is_time_to_finish(const PrimalDual& predictor, double damping) {
    // In the units.
    constexpr double kNearStep = 0.1;
    constexpr double kNearComplementarity = 1e-2;
    constexpr double kNearlyConvex = 1e-3;
    constexpr double kNearer = 0.1;
    const double unit = barrier_->units().objective;
    const double size = barrier_->size_of(predictor);
    const double distance = std::max(size, barrier_->has_limits() ? barrier_->mu() / unit : 0);
    const bool is_near = size <= kNearStep && damping <= kNearlyConvex &&
                         barrier_->complementarity() <= kNearComplementarity * unit;
    const bool is_nearer =
        distance <= kNearer * distance_tried_ || barrier_->mu() <= kNearer * kNearer * mu_tried_;
    if (!progress_.is_at_rest && !(is_near && is_nearer)) return false;
    // SQP needs a factorisation for each change to its guess, and the barrier's steps are cheaper.
    constexpr Index kManyInDoubt = 16;
    constexpr double kWeakBarrier = 1e-10;  // What is still in doubt is then degenerate.
    if (!progress_.is_at_rest && barrier_->mu() > kWeakBarrier * unit &&
        barrier_->count_in_doubt(predictor) > kManyInDoubt)
      return false;
    distance_tried_ = distance;
    mu_tried_ = barrier_->mu();
    return true;
  }

  std::optional<Point> finished(const Point& point, const PrimalDual& predictor) {
    Point from = point;
    from.multipliers = barrier_->multipliers();
    std::optional<Point> end =
        finish_by_sqp(evaluator_, program_, std::move(from), barrier_->likely_active(predictor));
    if (!end) return end;
    // It may have paid for feasibility, but must not have climbed to another stationary point.
    const Constraints& constraints = evaluator_.constraints();
    const Vector prices = end->multipliers.tail(constraints.size()).cwiseAbs() +
                          barrier_->now().multipliers.cwiseAbs();
    const double most_rise =
        prices.dot(constraints.violations(point.constraints.values).cwiseAbs() +
                   end->constraints.noise) +
        resolution(point, *end) + (barrier_->has_limits() ? barrier_->mu() : 0);
    is_finished_ = end->value <= point.value + kWellAboveNoise * most_rise;
    return is_finished_ ? end : std::nullopt;
  }

  /// Begins anew from a point that is more nearly feasible, with new slacks and multipliers.
  std::optional<Point> restored(const Point& point) {
    constexpr int kMostRestorations = 20;
    if (++restorations_ > kMostRestorations || progress_.has_rested_often()) return std::nullopt;
    if (is_feasible(evaluator_, point))
      return progress_.is_at_rest ? std::nullopt : begin(point, Barrier::kWarm);
    const std::optional<Vector> x = restore_feasibility(evaluator_, point);
    if (!x) return std::nullopt;
    const Point better = evaluator_.evaluate(*x, need());
    return better.usable() ? begin(better, Barrier::kWarm) : std::nullopt;
  }

  Evaluator& evaluator_;
  bool is_warm_;
  bool is_cautious_;
  QuadraticProgram program_;
  std::unique_ptr<Barrier> barrier_;
  std::unique_ptr<FilterLineSearch> search_;
  std::optional<DampedBfgs> quasi_newton_;
  StallWatch progress_;
  double distance_tried_ = kInfinity;
  double mu_tried_ = kInfinity;
  int restorations_ = 0;
  int changes_of_units_ = 0;
  bool is_finished_ = false;
};

}  // namespace

std::unique_ptr<Stepper> make_interior_point(Evaluator& evaluator, const Plan& plan) {
  return std::make_unique<InteriorPoint>(evaluator, plan);
}

}  // namespace talweg
