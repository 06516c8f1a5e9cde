// The search for starting values knows of bounds, but not of constraints. So the model is first
// fitted without those. If that fit breaks one, it and its rivals are the starts of descents that
// keep to them.
#pragma once

#include "fit/local_fit.hpp"

namespace talweg {

using FitBy = Result (*)(const Problem& problem, const Joint& joint, LocalFit& local);

/// `local` has the joint's constraints, and counts all the work.
Result fit_under_constraints(const Problem& problem, const Joint& joint, LocalFit& local,
                             FitBy fit_freely);

}  // namespace talweg
