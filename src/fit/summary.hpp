// The figures that are reported for a fit.
#pragma once

#include "fit/uncertainty.hpp"

namespace talweg {

/// Fills in the errors, intervals, correlations and the model's curve of `result`, whose
/// parameters are those at `places` among the ones that `uncertainty` describes.
void add_uncertainty(FitResult& result, const Uncertainty& uncertainty,
                     const std::vector<Index>& places);

/// Fills in the RSS, R^2, AIC and the like, for `rank` estimated parameters.
void add_statistics(FitResult& result, const Problem& problem, const Joint& joint, const Vector& x,
                    Index rank);

/// Appends the fixed parameters to every list of parameters.
void add_fixed_parameters(FitResult& result, const Model& model);

}  // namespace talweg
