// The point that a verdict is about, with a quadratic model of the objective around it.
#pragma once

#include "solve/quadratic_model.hpp"

namespace talweg {

/// An eigenvalue of J'J, with its diagonal scaled to 1, that is under the least of NIST's problems.
inline constexpr double kNearlySingular = 1e-10;

struct LocalModel {
  /// From the factor of a fit, and otherwise from the Hessian.
  LocalModel(Evaluator& of, Point at);

  /// Where that curvature is too large to build or does not exist, Lanczos iteration stands in.
  void rebuild(Need curvature);

  Evaluator& evaluator;
  Point point;
  QuadraticModel model;

 private:
  void measure_singular_directions();
  /// `curvature` is the second derivative along the whole of `move`.
  [[nodiscard]] bool rises_as_parabola(const Vector& move, double curvature) const;
};

}  // namespace talweg
