// The published first-order updates, with no hidden scaling, in the form that PyTorch uses.

#include <utility>

#include "solve/constrained/projection.hpp"
#include "solve/methods/first_order.hpp"
#include "solve/stepper.hpp"

namespace talweg {
namespace {

class Textbook final : public Stepper {
 public:
  Textbook(Evaluator& evaluator, const Plan& plan)
      : evaluator_(evaluator),
        plan_(plan),
        rule_(plan, evaluator.traits().size),
        projection_(evaluator) {}

  StepOutcome step(Point& point) override {
    if (std::exchange(wants_verdict_, false)) return StepOutcome::settled;
    const double progress = static_cast<double>(steps_) / static_cast<double>(step_budget(plan_));
    const double rate = *plan_.rate * schedule_factor(plan_.schedule, progress);
    Vector x = point.x - rate * rule_.direction(point.gradient);
    x = projection_.of(std::move(x), rule_.metric());
    if (x == point.x) return StepOutcome::settled;

    Point next = evaluator_.evaluate(std::move(x), Need::gradient);
    if (!next.usable()) return StepOutcome::not_finite;
    ++steps_;
    // A verdict costs evaluations, so after each that fails the next waits longer.
    // Steps this short reach eight digits only if the condition number is under a thousand.
    constexpr double kNearlyStill = 1e-11;
    const Vector lengths = evaluator_.path().lengths(next.x);
    if (steps_ >= next_verdict_ &&
        ((next.x - point.x).array().abs() <= kNearlyStill * lengths.array()).all()) {
      wants_verdict_ = true;
      next_verdict_ = steps_ + steps_ / 8 + 1;
    }
    point = std::move(next);
    return StepOutcome::moved;
  }

 private:
  Evaluator& evaluator_;
  Plan plan_;
  UpdateRule rule_;
  Projection projection_;
  std::int64_t steps_ = 0;
  std::int64_t next_verdict_ = 0;
  bool wants_verdict_ = false;
};

}  // namespace

std::unique_ptr<Stepper> make_textbook(Evaluator& evaluator, const Plan& plan) {
  return std::make_unique<Textbook>(evaluator, plan);
}

}  // namespace talweg
