// Levenberg and Marquardt's method on the squares of the violations. Its steps come from a
// quadratic program, which unlike a Jacobian also sees the constraints that a step would break.
#include "solve/constrained/restoration.hpp"

#include "solve/constrained/quadratic_program.hpp"

namespace talweg {

std::optional<Vector> restore_feasibility(Evaluator& evaluator, const Point& start) {
  constexpr int kMostSteps = 200;
  constexpr int kMostChanges = 20;
  constexpr double kFirstSoftness = 1e-4;
  constexpr double kMostSoftness = 1e8;
  constexpr double kAfterFailure = 10;  // Unequal factors do not cycle between two values.
  constexpr double kAfterSuccess = 0.2;
  constexpr double kEnough = 1e-8;        // Of the first violation.
  constexpr double kSlowProgress = 0.99;  // Of the one before.
  constexpr int kMostSlowSteps = 10;
  const Units units(evaluator, start);
  const Triplets metric = diagonal_matrix(units.metric());
  const Vector no_slopes = Vector::Zero(start.x.size());
  const auto violation_at = [&](const Point& point) {
    return evaluator.constraints()
        .violations(point.constraints.values)
        .cwiseQuotient(units.constraints)
        .norm();
  };
  QuadraticProgram program(evaluator);
  QuadraticProgram::Guess guess{.working_set = program.least_working_set(),
                                .most_changes = kMostChanges,
                                .softness = kFirstSoftness};
  Point point{.x = start.x, .constraints = start.constraints};
  const double first = violation_at(point);
  int slow_steps = 0;
  for (int k = 0; k < kMostSteps && guess.softness < kMostSoftness && slow_steps < kMostSlowSteps;
       ++k) {
    const double before = violation_at(point);
    if (before <= kEnough * first) break;
    std::optional<QuadraticStep> step = program.solve({point, no_slopes, metric, units}, guess);
    Point trial = step ? evaluator.evaluate_constraints(std::move(step->x)) : Point();
    if (!step || !trial.constraints.is_finite() || !(violation_at(trial) < before)) {
      guess.softness *= kAfterFailure;
      continue;
    }
    point = std::move(trial);
    guess.working_set = std::move(step->working_set);
    guess.softness = std::max(guess.softness * kAfterSuccess, kLeastShift);
    slow_steps = violation_at(point) > kSlowProgress * before ? slow_steps + 1 : 0;
  }
  // Less than a halving is not worth a new start.
  return violation_at(point) < first / 2 ? std::optional(point.x) : std::nullopt;
}

}  // namespace talweg
