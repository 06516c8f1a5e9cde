// A factor R of a Hessian at a minimum, R'R = H, so that it can be inverted as a fit's factor is.
#pragma once

#include <vector>

#include "linalg/curvature.hpp"

namespace talweg {

/// Over the `free` variables; the others' columns are zero. With the diagonal scaled to 1,
/// curvature under `least_curvature` counts as none.
Curvature factor_of_hessian(const Curvature& hessian, const std::vector<Index>& free,
                            double least_curvature);

}  // namespace talweg
