#pragma once

#include "fit/problem.hpp"

namespace talweg {

/// Fits each group of the data: on its own, or together if parameters are shared.
FitResult fit_groups(const Problem& problem, const Dataset& data);

}  // namespace talweg
