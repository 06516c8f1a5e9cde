// First-order methods that choose their own step. Each works on variables scaled by the diagonal
// of the curvature, so that their units do not matter.
#include <algorithm>
#include <deque>

#include "solve/methods/first_order.hpp"
#include "solve/methods/line_search.hpp"
#include "solve/stepper.hpp"

namespace talweg {
namespace {

/// These methods need hundreds of steps for what Newton's does in one, so they are judged slowly.
constexpr int kMostIdleSteps = 200;
/// The scaling costs as much as a Hessian, which this many steps outweigh.
constexpr std::int64_t kStepsBeforeRescaling = 20;

class SelfTuning : public Stepper {
 public:
  StepOutcome step(Point& point) final {
    if (idle_) return StepOutcome::settled;
    // The curvature changes along the way, so the scaling is renewed at doubling intervals.
    if (steps_ == next_scaling_ && (steps_ == 0 || evaluator_.traits().has_few_coupled())) {
      diagonal_ = diagonal_preconditioner(evaluator_, point);
      next_scaling_ = 2 * steps_ + kStepsBeforeRescaling;
      forget();
    }
    std::optional<Point> next = propose(point);
    if (!next) {
      forget();
      auto found = line_search(evaluator_, point, steepest(point), 1, {});
      if (!found) return StepOutcome::settled;
      next = std::move(found->point);
    }
    ++steps_;
    idle_ = watch_.idle_after(evaluator_, point, *next);
    point = std::move(*next);
    return StepOutcome::moved;
  }

 protected:
  explicit SelfTuning(Evaluator& evaluator) : evaluator_(evaluator), watch_(kMostIdleSteps) {}

  /// The next point, or nothing to fall back on one step of steepest descent.
  virtual std::optional<Point> propose(const Point& point) = 0;
  virtual void forget() = 0;

  [[nodiscard]] Evaluator& evaluator() const { return evaluator_; }
  [[nodiscard]] const Vector& diagonal() const { return diagonal_; }
  [[nodiscard]] Vector steepest(const Point& point) const {
    return evaluator_.box().unblocked(point.x, -diagonal_.cwiseProduct(point.gradient));
  }

 private:
  Evaluator& evaluator_;
  Vector diagonal_;
  ProgressWatch watch_;
  std::int64_t steps_ = 0;
  std::int64_t next_scaling_ = 0;
  bool idle_ = false;
};

/// Barzilai and Borwein's two rates, switched as Frassoldati, Zanni and Zanghirati (2008) do, under
/// a test that lets the value rise for a few steps.
class SpectralDescent final : public SelfTuning {
 public:
  explicit SpectralDescent(Evaluator& evaluator) : SelfTuning(evaluator) {}

 private:
  std::optional<Point> propose(const Point& point) override {
    // The test is that of Grippo, Lampariello and Lucidi (1986). A long memory seldom spoils a
    // rate.
    constexpr std::size_t kValueMemory = 30;
    constexpr int kMostTrials = 30;  // Each quarters the rate, so these cover 18 decades.
    recent_values_.push_back(point.value);
    if (recent_values_.size() > kValueMemory) recent_values_.pop_front();
    const double ceiling = *std::max_element(recent_values_.begin(), recent_values_.end());

    const Vector direction = steepest(point);
    for (int trials = 0; trials < kMostTrials; ++trials, rate_ /= 4) {
      Point next = evaluator().evaluate(point.x + rate_ * direction, Need::gradient);
      if (next.x == point.x) break;
      const double predicted = point.gradient.dot(next.x - point.x);
      if (next.usable() &&
          next.value <= ceiling + kSufficientDecrease * predicted + resolution(point, next)) {
        choose_rate(point, next);
        return next;
      }
    }
    return std::nullopt;
  }

  void choose_rate(const Point& before, const Point& after) {
    // Their rule ABBmin. The two rates agree where the gradient is nearly an eigenvector.
    constexpr std::size_t kRateMemory = 5;
    constexpr double kAligned = 0.8;
    const Vector step = after.x - before.x;
    const Vector change = (step.array() != 0).select(after.gradient - before.gradient, 0);
    const double product = step.dot(change);
    if (!(product > 0)) {
      rate_ *= 4;
      return;
    }
    const double long_rate = step.cwiseAbs2().cwiseQuotient(diagonal()).sum() / product;
    short_rates_.push_back(product / change.cwiseAbs2().dot(diagonal()));
    if (short_rates_.size() > kRateMemory) short_rates_.pop_front();
    const bool aligned = short_rates_.back() >= kAligned * long_rate;
    rate_ = aligned ? long_rate : *std::min_element(short_rates_.begin(), short_rates_.end());
  }

  void forget() override {
    rate_ = 1;
    short_rates_.clear();
    recent_values_.clear();
  }

  double rate_ = 1;
  std::deque<double> short_rates_;
  std::deque<double> recent_values_;
};

/// The heavy ball with a line search for its rate. Unless given, the momentum is Polak and
/// Ribière's, which makes this the method of conjugate gradients.
class HeavyBall final : public SelfTuning {
 public:
  HeavyBall(Evaluator& evaluator, const Plan& plan)
      : SelfTuning(evaluator), momentum_(plan.momentum) {}

 private:
  std::optional<Point> propose(const Point& point) override {
    const Vector downhill = steepest(point);
    const double slope = -downhill.dot(point.gradient);
    if (velocity_.size() == 0) {
      velocity_ = downhill;
    } else {
      const double conjugate = (slope + downhill.dot(last_gradient_)) / last_slope_;
      velocity_ = downhill + momentum_.value_or(std::max(0.0, conjugate)) * velocity_;
    }
    last_gradient_ = point.gradient;
    last_slope_ = slope;
    constexpr Wolfe kNearlyExact{.flatness = 0.01};  // Or the directions are not conjugate.
    auto found = line_search(evaluator(), point, velocity_, rate_, kNearlyExact);
    if (!found) return std::nullopt;
    rate_ = found->length;
    return std::move(found->point);
  }

  void forget() override {
    velocity_.resize(0);
    rate_ = 1;
  }

  std::optional<double> momentum_;
  Vector velocity_;
  Vector last_gradient_;
  double last_slope_ = 0;
  double rate_ = 1;
};

/// Nesterov's method with backtracking, restarted whenever its momentum points uphill (O'Donoghue
/// and Candès, 2015).
class Accelerated final : public SelfTuning {
 public:
  Accelerated(Evaluator& evaluator, const Plan& plan)
      : SelfTuning(evaluator), momentum_(plan.momentum) {}

 private:
  std::optional<Point> propose(const Point& point) override {
    Point ahead = point;
    if (streak_ > 0) {
      const double momentum = momentum_.value_or(streak_ / (streak_ + 3));
      ahead = evaluator().evaluate(point.x + momentum * velocity_, Need::gradient);
      if (!ahead.usable()) return std::nullopt;
    }
    const Vector direction = steepest(ahead);
    constexpr double kRegrowth = 1.02;  // It then costs one wasted trial in 35 steps.
    constexpr int kMostTrials = 60;     // Each halves the rate, so these cover 18 decades.
    rate_ *= kRegrowth;
    for (int trials = 0; trials < kMostTrials; ++trials, rate_ /= 2) {
      Point next = evaluator().evaluate(ahead.x + rate_ * direction, Need::gradient);
      if (!next.usable() || clearly_lower(ahead, next)) continue;
      const Vector step = next.x - ahead.x;
      const double curvature = step.dot(next.gradient - ahead.gradient);
      if (curvature > -step.dot(ahead.gradient)) continue;
      if (curvature <= 0) rate_ *= 2;
      velocity_ = next.x - point.x;
      if (velocity_.isZero(0) || clearly_lower(point, next)) break;
      streak_ = ahead.gradient.dot(velocity_) > 0 ? 0 : streak_ + 1;
      return next;
    }
    return std::nullopt;
  }

  void forget() override { streak_ = 0; }

  std::optional<double> momentum_;
  Vector velocity_;
  double rate_ = 1;
  double streak_ = 0;
};

/// Adam's direction, with a line search for its rate.
class SearchingAdam final : public SelfTuning {
 public:
  SearchingAdam(Evaluator& evaluator, const Plan& plan) : SelfTuning(evaluator), plan_(plan) {}

 private:
  std::optional<Point> propose(const Point& point) override {
    const Vector units = diagonal().cwiseSqrt();
    const Vector gradient = -steepest(point).cwiseQuotient(units);
    if (!rule_) {
      rule_.emplace(plan_, point.x.size());
      gradient_unit_ = gradient.stableNorm();
      rate_ = gradient_unit_;
    }
    const Vector direction = -units.cwiseProduct(rule_->direction(gradient / gradient_unit_));
    constexpr Wolfe kClose{.flatness = 0.1};  // The usual value for a direction that is unscaled.
    auto found = line_search(evaluator(), point, direction, rate_, kClose);
    if (!found) return std::nullopt;
    rate_ = found->length;
    return std::move(found->point);
  }

  void forget() override { rule_.reset(); }

  Plan plan_;
  std::optional<UpdateRule> rule_;
  double gradient_unit_ = 1;
  double rate_ = 1;
};

}  // namespace

std::unique_ptr<Stepper> make_self_tuning(Evaluator& evaluator, const Plan& plan) {
  switch (plan.method) {
    case Method::momentum: return std::make_unique<HeavyBall>(evaluator, plan);
    case Method::nesterov: return std::make_unique<Accelerated>(evaluator, plan);
    case Method::adam: return std::make_unique<SearchingAdam>(evaluator, plan);
    default: return std::make_unique<SpectralDescent>(evaluator);
  }
}

}  // namespace talweg
