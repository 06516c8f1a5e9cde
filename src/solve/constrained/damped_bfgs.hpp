// A quasi-Newton estimate of the Hessian of the Lagrangian, for a function that gives none.
#pragma once

#include "solve/constrained/units.hpp"

namespace talweg {

class DampedBfgs {
 public:
  explicit DampedBfgs(const Units& units) : matrix_(units.metric().asDiagonal()) {}

  [[nodiscard]] Triplets entries() const { return entries_of(matrix_); }

  /// `change` is that of the gradient over the `move`.
  void update(const Vector& move, Vector change);

 private:
  Matrix matrix_;
  bool is_first_ = true;
};

}  // namespace talweg
