// Problems under constraints, each with a known way to end.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "talweg/talweg.hpp"

namespace talweg::test {

struct ConstrainedCase {
  std::string formula;
  std::vector<std::string> constraints;
  Values start;
  Status status = Status::converged;
  double objective = 0;  ///< If it converges.
};

/// These are smooth, and in x and y.
inline const std::vector<ConstrainedCase>& plain_constrained_cases() {
  using enum Status;
  const Values origin{{"x", 0}, {"y", 0}};
  const Values off{{"x", 1.5}, {"y", 0.5}};
  static const std::vector<ConstrainedCase> kCases{
      {"x^2 + y^2", {"x + y == 2"}, origin, converged, 2},
      {"(x - 1)^2 + (y - 2)^2", {"x + y <= 10"}, off, converged, 0},
      {"x + y", {"x^2 + y^2 == 2"}, off, converged, -2},
      {"x + 2*y", {"x*y >= 2", "x >= 0"}, off, converged, 4},
      {"-3*x - 2*y", {"x + y <= 4", "x + 3*y <= 6", "x <= 3", "y >= 0"}, origin, converged, -11},
      {"(x - 2)^2 + (y - 1)^2", {"x^2 <= y", "x + y <= 2"}, {{"x", 2}, {"y", 2}}, converged, 1},
      {"exp(x) + exp(y)", {"x + y >= 0", "x^2 + y^2 <= 9"}, off, converged, 2},
      // Three limits meet in one point, or one is met at no cost.
      {"-x - y", {"x <= 1", "y <= 1", "x + y <= 2"}, origin, converged, -2},
      {"(x - 1)^2 + (y - 1)^2", {"x + y <= 2"}, origin, converged, 0},
      // The start is a maximum along the constraint.
      {"y + 0*x", {"x^2 + y^2 == 1"}, {{"x", 0}, {"y", 1}}, converged, -1},
      {"x^2 + y^2", {"x + y >= 3", "x <= 1", "y <= 1"}, off, infeasible},
      {"x + y", {"x^2 + y^2 <= 1", "x + y >= 3"}, off, infeasible},
      {"x - y", {"x + y == 1"}, off, unbounded},
  };
  return kCases;
}

}  // namespace talweg::test
