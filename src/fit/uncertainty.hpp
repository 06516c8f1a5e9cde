// The covariance of the parameters, and which of them the data cannot determine.
#pragma once

#include "fit/joint.hpp"

namespace talweg {

struct Uncertainty {
  Matrix root;             ///< W, with W W' the covariance. It has no columns if none is valid.
  Vector standard_errors;  ///< NaN where there is none.
  std::vector<bool> undetermined;
  std::vector<Interval> profile;
  Index rank = 0;         ///< How many combinations of parameters were estimated.
  double t_degrees = 0;   ///< Of the intervals; 0 for the normal distribution.
  double scatter = kNaN;  ///< Of a row, over its sigma.
  Work work;
};

/// For the end of a run on the joint parameters.
Uncertainty assess_uncertainty(const Problem& problem, const Joint& joint, const Run& run);

}  // namespace talweg
