// Starting values for groups that share parameters.
#pragma once

#include "objective/joint.hpp"
#include "start/search.hpp"

namespace talweg {

/// As the search on one group's rows, which it is for a plain fit. The minima are in terms of the
/// joint's variables.
FoundStart search_for_start(const Problem& problem, const Joint& joint, const StartSearch& request);

}  // namespace talweg
