// The stopping rule of a run that the user sees: it ends with a verdict, and goes on from any lower
// point that the verdict finds.
#pragma once

#include "solve/descent.hpp"

namespace talweg {

/// If the objective cannot be evaluated at the start, the run is `stalled` and its objective is
/// NaN.
Run descend(Objective& objective, const Vector& start, const Setting& setting, const Plan& plan);

/// The same, for a run that goes on along another's path.
Run descend_on(Path path, Objective& objective, const Vector& start, const Setting& setting,
               const Plan& plan);

}  // namespace talweg
