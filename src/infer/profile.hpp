// Profile-likelihood intervals: how far one parameter can move, with the others refitted, before
// the objective has risen by a given amount.
#pragma once

#include "objective/joint.hpp"

namespace talweg {

struct Profile {
  const Problem& problem;
  const Joint& joint;
  const Vector& best;
  double least;  ///< The objective at `best`.
  double rise;

  /// `reach` is the move of all parameters that a quadratic objective would need. A side ends at a
  /// bound if it meets one, and is infinite if the objective never rises that far. Both are NaN if
  /// the monitor stops the work.
  Interval interval(Index parameter, const Vector& reach, Work& work) const;
  /// The same for a function of the variables, given as one would be to minimise it.
  Interval interval(const std::function<Point(const Vector&, Need)>& quantity, const Vector& reach,
                    Work& work) const;
};

}  // namespace talweg
