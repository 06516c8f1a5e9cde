// A fit from the user's starting values. Help must never hurt, so where such a fit is in doubt it
// is compared with one that ignores them.
#pragma once

#include "fit/local_fit.hpp"

namespace talweg {

Result fit_from_full_start(const Problem& problem, const Joint& joint, LocalFit& local,
                           const Vector& start);

/// A search supplies the values that are missing.
Result fit_from_partial_start(const Problem& problem, const Joint& joint, LocalFit& local);

}  // namespace talweg
