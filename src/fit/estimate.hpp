// From a problem and its rows to the best parameters: the start, the descent, and a second try.
#pragma once

#include "fit/penalty.hpp"
#include "fit/problem.hpp"

namespace talweg {

/// The objective is NaN if the model cannot be evaluated at the start that was given or found.
Result estimate(const Problem& problem, const RowSet& rows);

/// Descends from `start` alone.
Result estimate_from(const Problem& problem, const RowSet& rows, const Vector& start);

/// The problem's penalty on each of its parameters.
Penalty penalty_of(const Problem& problem);

}  // namespace talweg
