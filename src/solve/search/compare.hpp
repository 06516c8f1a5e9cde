#pragma once

#include "solve/search/runs.hpp"

namespace talweg {

/// Runs each method with each rate from the one start. The result is the best, with all in `runs`.
Result compare(const Task& task, const Options& options);

}  // namespace talweg
