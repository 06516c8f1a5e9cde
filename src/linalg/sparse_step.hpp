// The trust-region subproblem for a sparse curvature. Each damping that is tried costs a
// factorisation, so any step from half the radius up will do. Negative curvature is followed only
// where the gradient never would.
#pragma once

#include "linalg/curvature.hpp"

namespace talweg {

struct SparseStep {
  Vector step;
  double damping = 0;  ///< 0 for Newton's own step on a curvature that is not concave.
  double radius = 0;
};

/// The radius is in units of 1 over `scale`. `last` is a step nearby, to take a first guess from.
SparseStep sparse_step(const Curvature& curvature, const Vector& scale,
                       const std::vector<Index>& live, const Vector& gradient, double radius,
                       const SparseStep& last);

}  // namespace talweg
