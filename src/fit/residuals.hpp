// A result set beside its data, row by row.
#pragma once

#include "fit/dataset.hpp"
#include "fit/groups.hpp"

namespace talweg {

/// The model's value on each of the rows. Empty if the fit has no parameters to give one.
std::vector<double> fitted_values(const Model& model, const FitResult& fit, const RowSet& rows);

/// Fills in `fitted` and `residuals`. The dataset must have its rows' numbers.
void fill_residuals(FitResult& result, const Dataset& data, const std::vector<Group>& groups);

/// Throws an InputError unless these are the rows, and this the model, that gave the result.
void refuse_other_data(const FitResult& result, const Dataset& data,
                       const std::vector<Group>& groups);

}  // namespace talweg
