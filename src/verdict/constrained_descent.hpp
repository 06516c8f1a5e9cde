// The stopping rule of a run under constraints. It ends with a verdict, and goes on from any lower
// or more nearly feasible point that the verdict finds.
#pragma once

#include "solve/descent.hpp"

namespace talweg {

/// As `descend`.
Run descend_constrained(Objective& objective, const Vector& start, const Setting& setting,
                        const Plan& plan);

}  // namespace talweg
