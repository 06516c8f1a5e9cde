// The parts that the reports of `minimize` and `fit` share.
#pragma once

#include <functional>
#include <iosfwd>
#include <span>

#include "report/layout.hpp"
#include "talweg/result.hpp"

namespace talweg {

/// Rows for named values, of which only the first few of each indexed name are shown if there are
/// many. `row_of(i)` makes one.
std::vector<TextRow> rows_in_short(std::span<const std::string> names,
                                   const std::function<TextRow(std::size_t)>& row_of);

/// The comparison of runs and the list of minima, where there are any.
void print_alternatives(std::ostream& out, const Result& result);

/// Which are active and what each costs, or else which are not met.
void print_constraints(std::ostream& out, const Result& result);

/// The notes, the status and its message, and the work done.
void print_status(std::ostream& out, const Result& result);

}  // namespace talweg
