// What the scatter of the residuals does to the covariance.
#pragma once

#include <optional>

#include "objective/joint.hpp"

namespace talweg {

/// One factor for all the rows, estimated from their residuals.
struct Dispersion {
  double variance = 1;  ///< Multiplies the inverse of J'J. NaN if no row is left to show it.
  double deviance = 1;  ///< Twice the summed loss rises by this much at one standard error.
  double scatter = kNaN;
  double degrees_of_freedom = 0;
};

/// Nothing if the errors are those of the likelihood itself.
std::optional<Dispersion> common_dispersion(const Problem& problem, const Joint& joint,
                                            const Run& run, Index rank);

}  // namespace talweg
