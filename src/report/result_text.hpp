// The parts that the reports of `minimize` and `fit` share.
#pragma once

#include <iosfwd>

#include "talweg/result.hpp"

namespace talweg {

/// The comparison of runs and the list of minima, where there are any.
void print_alternatives(std::ostream& out, const Result& result);

/// The notes, the status and its message, and the work done.
void print_status(std::ostream& out, const Result& result);

}  // namespace talweg
