#pragma once

#include "solve/solve.hpp"

namespace talweg {

struct Penalty {
  Vector l1;  ///< For each parameter; both are empty if there is no penalty.
  Vector l2;
};

/// As `solve`, with sum(l1 |x| + l2 x^2 / 2) added. The factory must make Residuals.
Result solve_penalised(const ObjectiveFactory& make_objective, const Vector& start,
                       const Setting& setting, const Options& options, const Penalty& penalty);

}  // namespace talweg
