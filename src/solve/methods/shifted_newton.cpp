// Newton's method with a line search. Where the Hessian is not positive definite, a multiple of the
// identity is added, as in Wächter and Biegler (2006, algorithm IC). Its steps depend on the units,
// and so take another path than those of the scaled trust region.
#include <algorithm>

#include "solve/methods/line_search.hpp"
#include "solve/quadratic_model.hpp"
#include "solve/stepper.hpp"

namespace talweg {
namespace {

class ShiftedNewton final : public Stepper {
 public:
  explicit ShiftedNewton(Evaluator& evaluator) : evaluator_(evaluator) {}

  [[nodiscard]] Need need() const override { return Need::hessian; }

  StepOutcome step(Point& point) override {
    QuadraticModel model = decomposed_model(evaluator_, point, Vector::Ones(point.x.size()),
                                            evaluator_.free_variables(point));
    if (model.is_empty()) return StepOutcome::settled;
    model.curvatures.array() += shift_above(model.resolution - model.curvatures(0));
    std::optional<Point> found = backtrack(point, model.newton_step(point.gradient));
    if (!found) return StepOutcome::settled;
    point = std::move(*found);
    return StepOutcome::moved;
  }

 private:
  /// Halves the step until Armijo's condition holds, or no fall could be measured.
  std::optional<Point> backtrack(const Point& from, Vector step) {
    for (; step.allFinite() && -from.gradient.dot(step) > least_measurable(from); step /= 2) {
      Point trial = evaluator_.evaluate(from.x + step, Need::gradient);
      const double wanted = kSufficientDecrease * from.gradient.dot(trial.x - from.x);
      if (clearly_lower(trial, from) && trial.value <= from.value + wanted) return trial;
    }
    return std::nullopt;
  }

  /// The constants are the paper's.
  double shift_above(double least) {
    constexpr double kFirstShift = 1e-4;
    constexpr double kSmallestShift = 1e-20;
    constexpr double kShrinking = 3;
    constexpr double kFirstGrowth = 100;
    constexpr double kGrowth = 8;
    if (!(least >= 0 && std::isfinite(least))) return 0;
    const bool is_first = last_shift_ == 0;
    double shift = is_first ? kFirstShift : std::max(kSmallestShift, last_shift_ / kShrinking);
    while (shift <= least) shift *= is_first ? kFirstGrowth : kGrowth;
    return last_shift_ = shift;
  }

  Evaluator& evaluator_;
  double last_shift_ = 0;
};

}  // namespace

std::unique_ptr<Stepper> make_shifted_newton(Evaluator& evaluator) {
  return std::make_unique<ShiftedNewton>(evaluator);
}

}  // namespace talweg
