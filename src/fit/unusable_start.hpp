// Says why a fit could not begin, and on which row.
#pragma once

#include "fit/fit_dataset.hpp"

namespace talweg {

/// Throws an InputError, for a result whose objective is NaN.
[[noreturn]] void refuse_start(const Problem& problem, const AllRows& all, const FitResult& whole);

}  // namespace talweg
