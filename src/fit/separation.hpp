#pragma once

#include "fit/problem.hpp"

namespace talweg {

/// A likelihood has no finite optimum if some rows can be predicted with certainty at no cost to
/// the others, as when classes do not overlap. If that is so at the result, its status says so.
void report_separation(const Problem& problem, const RowSet& rows, Result& result);

}  // namespace talweg
