// A user's function whose outputs are constrained.
#pragma once

#include "objective/box.hpp"
#include "objective/objective.hpp"
#include "talweg/detail/callable.hpp"

namespace talweg {

struct CalledConstraint {
  std::shared_ptr<const detail::ConstraintFunction> function;
  std::vector<Index> places;  ///< Of its arguments among the variables.
  Index count = 0;            ///< Of its outputs.

  /// Throws an InputError if they are not `count`.
  [[nodiscard]] Vector values(const Vector& x) const;
  /// Without slopes of its own, it gets central differences that stay in the box.
  [[nodiscard]] ConstraintValues values_and_slopes(const Vector& x, const Box& box) const;
  /// Adds the Hessian of the weighted sum of the outputs, from differences of the slopes. `sizes`
  /// are those of the variables.
  void add_hessian(const Vector& x, const Box& box, const Vector& sizes, const Vector& weights,
                   Triplets& hessian) const;
};

}  // namespace talweg
