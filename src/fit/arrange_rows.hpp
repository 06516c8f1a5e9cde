// From the table as it was read to one complete row for each observation.
#pragma once

#include "fit/dataset.hpp"

namespace talweg {

/// A row for which the condition lacks a cell is kept, and then counts as incomplete.
void keep_rows_where(Dataset& data, NodeId condition);

/// `sigma` is the expression of FitOptions::sigma. Throws InputError.
void arrange_rows(Dataset& data, const FitOptions& options, std::optional<NodeId> sigma);

}  // namespace talweg
