// The mean loss of a sparse model: a gathered one, or a function with a sparse Jacobian.
#pragma once

#include "objective/fit_objective.hpp"

namespace talweg {

/// The rows are those that `rows_for` gives for the model.
std::unique_ptr<Residuals> make_sparse_fit_objective(const CompiledModel& model,
                                                     const FitRows& data, Index size,
                                                     bool saddle_free);

}  // namespace talweg
