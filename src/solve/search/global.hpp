#pragma once

#include "solve/search/runs.hpp"

namespace talweg {

/// Searches for the lowest of many minima, within the box or else outward from the start.
Result search_globally(const Task& task);

}  // namespace talweg
