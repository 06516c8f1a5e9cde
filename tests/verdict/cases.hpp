// One objective for each way in which a descent can end.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "talweg/talweg.hpp"

namespace talweg::test {

struct VerdictCase {
  std::string formula;
  Values start;
  Status status;
  double objective = 0;  ///< The greatest lower bound.
  Bounds bounds;
};

inline const std::vector<VerdictCase>& verdict_cases() {
  using enum Status;
  constexpr double kNoBound = -std::numeric_limits<double>::infinity();
  static const std::vector<VerdictCase> kCases{
      // Smooth minima, some with no curvature or on a curve.
      {"100*(y - x^2)^2 + (1 - x)^2", {{"x", -1.2}, {"y", 1}}, converged},
      {"(x - 1)^4 + (y + 2)^2", {{"x", 3}, {"y", 1}}, converged},
      {"(x*y - 1)^2", {{"x", 3}, {"y", 2}}, converged},
      {"exp(x) - x", {{"x", 300}}, converged, 1},
      {"1 - exp(-(x - 10)^2)", {{"x", 1}}, converged},
      {"sqrt(1 + (x - 1.7e9)^2)", {{"x", 1}}, converged, 1},
      {"(x - 1)^2 + (y - 1)^2", {{"x", 2}, {"y", -1e-30}}, converged},
      // Starts on saddles and maxima.
      {"x^2 + (y^2 - 4)^2", {{"x", 0}, {"y", 0}}, converged},
      {"(x^2 + y^2 - 1)^2", {{"x", 0}, {"y", 0}}, converged},
      {"x^2 - abs(x)", {{"x", 0}}, converged, -0.25},
      {"x^6 - x^4", {{"x", 0}}, converged, -4.0 / 27},
      // Saddles that fall only between the axes.
      {"x^4 + y^4 - 3*x^2*y^2 + (x^2 + y^2)^3", {{"x", 0}, {"y", 0}}, converged, -1.0 / 432},
      {"x^2 + y^2 - 3*abs(x*y)", {{"x", 1}, {"y", 0}}, unbounded, kNoBound},
      {"abs(x) + abs(y) - 3*min(abs(x), abs(y))", {{"x", 0}, {"y", 0}}, unbounded, kNoBound},
      {"-x*y*z",
       {{"x", 0}, {"y", 0}, {"z", 0}},
       converged,
       -1,
       {{"x", {0, 1}}, {"y", {0, 1}}, {"z", {0, 1}}}},
      // Kinks.
      {"abs(x - 1) + 2*abs(y + 2) + 0.1*(x - y)^2", {{"x", 5}, {"y", 3}}, converged, 0.9},
      {"10*abs(y - x^2) + abs(1 - x)", {{"x", -1.2}, {"y", 1}}, converged},
      {"sqrt((x - 1)^2 + (y - 2)^2)", {{"x", 3}, {"y", 7}}, converged},
      {"max(x + y, x - y, 0.1*y - x)", {{"x", 5}, {"y", 6}}, converged},
      {"max(x, 0)", {{"x", 3}}, converged},
      {"(x - 1)^2/2 + (y - 3)^2/2 + abs(x) + abs(y)", {{"x", 1}, {"y", 1}}, converged, 3},
      {"100*abs(y - x^2) + (1 - x)^2", {{"x", -1.2}, {"y", 1}}, converged},
      // Bounds.
      {"20 - 2*x + y", {{"x", 1}, {"y", 1}}, converged, 9, {{"x", {0, 4}}, {"y", {-3, 5}}}},
      {"sqrt(x)", {{"x", 1}}, converged, 0, {{"x", {.low = 0}}}},
      {"x*y", {{"x", 0}, {"y", 0}}, converged, -6, {{"x", {0, 2}}, {"y", {-3, 0}}}},
      {"10*abs(x - y) + x + y", {{"x", 1}, {"y", 1}}, converged, 0, {{"x", {.low = 0}}}},
      // No minimum.
      {"x^3", {{"x", 1}}, unbounded, kNoBound},
      {"x*y*z", {{"x", 0}, {"y", 0}, {"z", 0}}, unbounded, kNoBound},
      {"(x - 1)^2 + 1e-6*y", {{"x", 0}, {"y", 0}}, unbounded, kNoBound},
      {"exp(-x)", {{"x", 1}}, unbounded, 0},
      {"-exp(x)", {{"x", 1}}, unbounded, kNoBound},
      {"log(abs(x^2 - 2))", {{"x", 1}}, unbounded, kNoBound},
      {"(x*y - 1)^2 + x^2", {{"x", 1}, {"y", 1}}, unbounded, 0},
      {"sqrt(x)", {{"x", 1}}, stalled},
      {"-exp(-(x - 1000)^2)", {{"x", 1}}, stalled, -1},
  };
  return kCases;
}

}  // namespace talweg::test
