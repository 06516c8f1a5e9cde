// From a problem and its rows to the best parameters: which starts to try, and which end to keep.
#pragma once

#include "objective/joint.hpp"

namespace talweg {

/// The objective is NaN if the model cannot be evaluated at the start that was given or found.
Result estimate(const Problem& problem, const Joint& joint);

/// Descends from `start` alone.
Result estimate_from(const Problem& problem, const Joint& joint, const Vector& start);

}  // namespace talweg
