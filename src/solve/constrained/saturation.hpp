// Constraints that reach their limit only in floating point: tanh(x) = 1 by rounding at 20, and
// exp(-1/x^2) = 0 by underflow at 0.019. Unlike a root, they stay there when every variable moves.
#pragma once

#include "objective/constraints.hpp"

namespace talweg {

/// Their rows. `travel` is as in Path.
std::vector<Index> saturated_constraints(const Constraints& constraints, const Box& box,
                                         const Point& point, const Vector& travel);

}  // namespace talweg
