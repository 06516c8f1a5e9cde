// Several methods and rates, side by side from one start.
#pragma once

#include "solve/solve.hpp"

namespace talweg {

bool is_comparison(const Comparison& comparison);

/// The best run, with all of them under `runs`.
Result compare(const ObjectiveFactory& make_objective, const Vector& start, const Setting& setting,
               const Options& options);

}  // namespace talweg
