// From the user's options to a result with a verdict: one run, a comparison, or a global search.
#pragma once

#include "solve/search/runs.hpp"

namespace talweg {

/// Each run keeps at least this history.
Result solve(const ObjectiveFactory& make_objective, const Vector& start, const Setting& setting,
             const Options& options, History least);

}  // namespace talweg
