// Starting values for a model with indexed parameters.
#pragma once

#include "start/search.hpp"

namespace talweg {

/// As search_for_start.
FoundStart search_by_labels(const Problem& problem, const RowSet& rows, const StartSearch& request);

/// Whether the user has given most elements a start, and not just one for all the labels. No search
/// can then do as well, since it sees each label alone.
bool has_start_for_each_label(const Problem& problem);

}  // namespace talweg
