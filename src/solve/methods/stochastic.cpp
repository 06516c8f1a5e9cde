// Mini-batch descent. One step of the loop is one epoch: every row once, in a new random order.
#include <numeric>
#include <utility>

#include "solve/constrained/projection.hpp"
#include "solve/methods/first_order.hpp"
#include "solve/methods/line_search.hpp"
#include "solve/quadratic_model.hpp"
#include "support/random.hpp"

namespace talweg {
namespace {

class Stochastic final : public Stepper {
 public:
  Stochastic(Evaluator& evaluator, const Plan& plan)
      : evaluator_(evaluator),
        residuals_(dynamic_cast<Residuals&>(evaluator.objective())),
        plan_(plan),
        rule_(plan, evaluator.traits().size),
        random_(plan.seed),
        order_(residuals_.row_count()),
        batch_(std::min(static_cast<std::size_t>(*plan.batch), order_.size())),
        units_(Vector::Ones(evaluator.traits().size)) {
    std::iota(order_.begin(), order_.end(), 0);
    if (plan.rate) residuals_.expect_sampling_noise();
  }

  StepOutcome step(Point& point) override {
    if (std::exchange(wants_verdict_, false)) return StepOutcome::settled;
    std::optional<Point> next = plan_.rate ? epoch_at_given_rate(point) : epoch_at_own_rate(point);
    if (!next) return plan_.rate ? StepOutcome::not_finite : StepOutcome::settled;
    ++epochs_;
    wants_verdict_ =
        std::abs(point.value - next->value) <= residuals_.negligible_decrease(*next) + next->noise;
    point = std::move(*next);
    return StepOutcome::moved;
  }

 private:
  std::optional<Point> epoch_at_given_rate(const Point& point) {
    const double progress = static_cast<double>(epochs_) / static_cast<double>(step_budget(plan_));
    Point next = epoch(point, *plan_.rate * schedule_factor(plan_.schedule, progress));
    return next.usable() ? std::optional(std::move(next)) : std::nullopt;
  }

  /// An epoch that ends higher is redone at half the rate.
  std::optional<Point> epoch_at_own_rate(const Point& point) {
    constexpr int kMostTries = 30;      // Nine decades of the rate.
    constexpr double kGrowth = 1.2;     // It then costs about one wasted epoch in five.
    constexpr double kFirstGrowth = 3;  // The first rate is safe, and so mostly far too small.
    if (epochs_ == next_scaling_) choose_units(point);
    for (int tries = 0; tries < kMostTries; ++tries) {
      Point next = epoch(point, rate_);
      if (next.usable() && !clearly_lower(point, next)) {
        rate_ *= has_overshot_ ? kGrowth : kFirstGrowth;
        return next;
      }
      rate_ /= 2;
      has_overshot_ = true;
      rule_ = UpdateRule(plan_, point.x.size());
    }
    return std::nullopt;
  }

  /// In these units every variable has curvature 1 and the residuals have size 1, so that the
  /// largest curvature is at most the number of variables.
  void choose_units(const Point& point) {
    constexpr double kShareOfSafeRate = 0.1;  // A batch may curve far more than the mean does.
    constexpr std::int64_t kEpochsBeforeRescaling = 5;
    units_ = diagonal_preconditioner(evaluator_, point).cwiseSqrt();
    gradient_unit_ = point.value > 0 ? std::sqrt(2 * point.value) : 1;
    rule_ = UpdateRule(plan_, point.x.size());
    if (epochs_ == 0) rate_ = kShareOfSafeRate / static_cast<double>(point.x.size());
    next_scaling_ = 2 * epochs_ + kEpochsBeforeRescaling;
  }

  Point epoch(const Point& from, double rate) {
    Vector x = from.x;
    random_.shuffle(std::span(order_));
    for (std::size_t begin = 0; begin < order_.size() && x.allFinite(); begin += batch_) {
      evaluator_.throw_if_stopped();
      const auto rows = std::span(order_).subspan(begin, std::min(batch_, order_.size() - begin));
      Vector gradient = residuals_.batch_gradient(x, rows);
      if (!plan_.rate) {
        // The batch's error at the epoch's start is known, and taking it off removes the noise
        // that would keep the descent from ever settling (Johnson and Zhang, 2013).
        gradient += from.gradient - residuals_.batch_gradient(from.x, rows);
        gradient = units_.cwiseProduct(gradient) / gradient_unit_;
      }
      if (!gradient.allFinite()) return {};
      x -= rate * gradient_unit_ * units_.cwiseProduct(rule_.direction(gradient));
      x = projection_.of(std::move(x), rule_.metric());
    }
    residuals_.count({.evaluations = plan_.rate ? 1 : 2});
    return evaluator_.evaluate(std::move(x), Need::gradient);
  }

  Evaluator& evaluator_;
  Residuals& residuals_;
  Plan plan_;
  UpdateRule rule_;
  Projection projection_{evaluator_};
  Random random_;
  std::vector<std::size_t> order_;
  std::size_t batch_;
  Vector units_;
  double gradient_unit_ = 1;
  double rate_ = 0;
  std::int64_t epochs_ = 0;
  std::int64_t next_scaling_ = 0;
  bool has_overshot_ = false;
  bool wants_verdict_ = false;
};

}  // namespace

std::unique_ptr<Stepper> make_stochastic(Evaluator& evaluator, const Plan& plan) {
  return std::make_unique<Stochastic>(evaluator, plan);
}

}  // namespace talweg
