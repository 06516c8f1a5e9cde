// The trust-region subproblem: (H + damping I) step = -gradient, with the least damping that keeps
// the step within a radius (Moré and Sorensen, 1983).
#pragma once

#include "linalg/decomposition.hpp"

namespace talweg {

/// The radius is in the decomposition's units. `curvatures` and `slopes` take the place of those
/// along its `directions`; a direction with neither is not followed.
Vector damped_step(const Decomposition& model, const Vector& curvatures, const Vector& slopes,
                   const Vector& gradient, double radius);

}  // namespace talweg
