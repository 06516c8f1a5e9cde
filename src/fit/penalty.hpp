#pragma once

#include "objective/joint.hpp"
#include "verdict/solve.hpp"

namespace talweg {

/// sum(l1 |x| + l2 x^2 / 2), with a weight of each kind for each variable.
struct Penalty {
  Penalty(const Problem& problem, const Joint& joint);

  Vector l1;
  Vector l2;
};

/// As `solve`, with the penalty added. The factory must make Residuals.
Result solve_penalised(const ObjectiveFactory& make_objective, const Vector& start,
                       const Setting& setting, const Options& options, History least,
                       const Penalty& penalty);

}  // namespace talweg
