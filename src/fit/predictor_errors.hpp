// FitOptions::sigma_x: which predictor has errors, and whether the model can take them.
#pragma once

#include "fit/column_requests.hpp"
#include "fit/dataset.hpp"

namespace talweg {

struct SigmaX {
  std::string predictor;  ///< Empty unless the option names it, as in `Time = 0.05`.
  NodeId sigma;
};

SigmaX request_sigma_x(const std::string& text, ColumnRequests& requests);

/// Once the rows are arranged. Throws InputError.
void add_predictor_errors(Dataset& data, const FitOptions& options, const SigmaX& sigma_x);

}  // namespace talweg
