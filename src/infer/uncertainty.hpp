// The covariance of the parameters, and which of them the data cannot determine.
#pragma once

#include "linalg/inverse.hpp"
#include "objective/joint.hpp"

namespace talweg {

/// Of a Joint's variables.
struct Uncertainty {
  InverseRoot root;        ///< Of the covariance. Empty if none is valid.
  Vector standard_errors;  ///< NaN where there is none.
  std::vector<bool> undetermined;
  Matrix null_directions;  ///< As in Inverse.
  std::vector<Interval> profile;
  double profile_rise = kNaN;    ///< Of the objective, at the ends of an interval.
  Index rank = 0;                ///< How many combinations of parameters were estimated.
  double t_degrees = 0;          ///< Of the intervals; 0 for the normal distribution.
  double critical = kNaN;        ///< An interval reaches so many standard errors to each side.
  double scatter = kNaN;         ///< Of a row, over its sigma.
  std::vector<double> scatters;  ///< In its place, of each response, if they differ.
  Work work;

  /// Of the variables at `places`, which are those of one group. NaN where there is no error.
  [[nodiscard]] Matrix covariance(const std::vector<Index>& places) const;
};

/// That of a run which found no minimum.
Uncertainty no_uncertainty(const Problem& problem, Index size);

/// At the end of a run on the joint's variables.
Uncertainty assess_uncertainty(const Problem& problem, const Joint& joint, const Run& run);

/// Each profile refits all the groups, so the time for all of them grows with the square of their
/// number. Past a limit, only the shared parameters get one.
inline bool profiles_only_shared(const Joint& joint) { return joint.size() > kMostDenseUnknowns; }

}  // namespace talweg
