// A result's lists of what is known of each parameter.
#pragma once

#include "infer/uncertainty.hpp"

namespace talweg {

/// Fills in the errors, intervals, covariance and the model's curve of `result`, whose parameters
/// are those at `places` among the ones that `uncertainty` describes.
void add_uncertainty(FitResult& result, const Uncertainty& uncertainty,
                     const std::vector<Index>& places);

/// Appends the fixed parameters to every list of parameters.
void add_fixed_parameters(FitResult& result, const Model& model);

}  // namespace talweg
