// The usual size of each variable and constraint, and of the objective's changes, near a point.
// Every test and every damping is in these. They follow the user's units, and are 1 only where
// nothing shows a size.
#pragma once

#include "solve/evaluator.hpp"

namespace talweg {

/// What a constraint may miss by. The last step is itself rounded, and through a matrix.
inline constexpr double kMissOverNoise = 100;

struct Units {
  /// The point needs only its constraints. `hessian` is of the Lagrangian, and may be empty.
  Units(const Evaluator& evaluator, const Point& point, const Triplets& hessian = {});
  Units(const Constraints& of, const Box& box, const Vector& travel, const Point& point,
        const Triplets& hessian = {});

  /// Of the variables, and then of the constraints.
  [[nodiscard]] Vector all() const;
  /// The curvature with which a move of one unit costs about one unit.
  [[nodiscard]] Vector metric() const { return objective / variables.array() / variables.array(); }
  /// For KktSystem.
  [[nodiscard]] Vector kkt_scales() const;
  /// The largest share of its variable in a move.
  [[nodiscard]] double size_of(const Vector& move) const {
    return move.cwiseQuotient(variables).lpNorm<Eigen::Infinity>();
  }

  /// The sizes against which a variable counts as zero. They are capped, since the way from a far
  /// start says nothing of what lies near zero. The cap only makes a test stricter.
  [[nodiscard]] Vector sizes_for_zero(const Vector& x) const;

  /// How far each constraint may miss a limit and still count as on it.
  [[nodiscard]] Vector tolerances(const Point& point) const;

  Vector variables;
  Vector constraints;
  double objective = 0;
};

/// Whether each constraint is met, but for rounding.
bool is_feasible(const Evaluator& evaluator, const Point& point);

/// Which are met with no allowance for terms that may stand for zero.
Eigen::ArrayX<bool> met_exactly(const Constraints& constraints, const ConstraintValues& at);

/// The point, with zero for each variable that has to stand for it, if all are then met exactly.
/// x = -1e-27 meets x >= 0 in that way, but cannot then meet 1/x <= 2 by its sign.
std::optional<Vector> met_with_zeros(const Constraints& constraints, const Box& box, Point point,
                                     const Units& units);

}  // namespace talweg
