// The columns that a fit computes before it begins.
#pragma once

#include "fit/dataset.hpp"

namespace talweg {

/// Of an expression of columns.
NodeId add_computed_column(Dataset& data, NodeId expression);

/// Completes the model, checks its rows, and computes costly terms of the data. `sigma` is the
/// expression of FitOptions::sigma. Throws InputError.
void prepare_columns(Dataset& data, const FitOptions& options, std::optional<NodeId> sigma);

}  // namespace talweg
