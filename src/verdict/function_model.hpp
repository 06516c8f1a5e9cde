// A quadratic model of a user's function, for about as many calls as the descent has taken.
#pragma once

#include "objective/function_objective.hpp"
#include "solve/quadratic_model.hpp"

namespace talweg {

struct FunctionModel {
  /// The point gets the best gradient that there is to have.
  FunctionModel(Evaluator& evaluator, FunctionObjective& function, Point& point);

  /// The multiple of a direction that changes the variables by their own sizes.
  [[nodiscard]] double unit_length(const Vector& direction) const {
    return 1 / length_of(direction.cwiseQuotient(sizes));
  }
  [[nodiscard]] bool is_within(const Vector& step, double share) const {
    return (step.array().abs() <= share * sizes.array()).all();
  }
  /// How far each variable can move before the function has risen by this much.
  [[nodiscard]] Vector reach(double rise) const;

  QuadraticModel quadratic;
  Vector sizes;
  bool is_smooth = true;  ///< As far as differences of values show.
  bool is_noisy = false;  ///< The values have lost far more than rounding.

 private:
  /// Noise hides weak curvature among strong. Along the model's own directions each can have a step
  /// of its own, as in Brent's principal axis method. Says whether the function allowed it.
  bool measure_along_principal_axes(Evaluator& evaluator, Point& point);
};

}  // namespace talweg
