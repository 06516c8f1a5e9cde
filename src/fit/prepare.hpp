// From the table as it was read to the rows and columns that a fit runs on. In each of these,
// `sigma` is the expression of FitOptions::sigma. They throw an InputError that names a bad row.
#pragma once

#include "fit/dataset.hpp"

namespace talweg {

/// A row for which the condition lacks a cell is kept, and then counts as incomplete.
void keep_rows_where(Dataset& data, NodeId condition);

/// Leaves one complete row for each observation.
void arrange_rows(Dataset& data, const FitOptions& options, std::optional<NodeId> sigma);

/// Completes the model, checks the responses and sigma, and computes costly terms of the data.
void prepare_columns(Dataset& data, const FitOptions& options, std::optional<NodeId> sigma);

}  // namespace talweg
