// Notes on a clear pattern in the residuals, or on a row that decides the fit.
#pragma once

#include "fit/fit_dataset.hpp"

namespace talweg {

/// For the fit of one group, whose `rows` are among `all`. Of many rows, only a sample is read.
void note_on_residuals(FitResult& fit, const RowSet& rows, const Problem& problem,
                       const ModelPrograms& programs, const AllRows& all);

}  // namespace talweg
