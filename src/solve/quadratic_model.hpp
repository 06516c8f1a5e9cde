// The objective near a point, as independent parabolas along principal directions.
#pragma once

#include <vector>

#include "solve/terrain.hpp"

namespace talweg {

/// f(x + directions * s) = f(x) + sum of slopes(k) s(k) + curvatures(k) s(k)^2 / 2.
/// The directions are orthonormal once each variable is multiplied by its `scale`.
struct QuadraticModel {
  Vector scale;
  Matrix directions;
  Vector curvatures;  ///< Ascending.
  Vector slopes;
  double resolution = 0;    ///< Curvature smaller than this is rounding error.
  std::vector<Index> dead;  ///< Free variables with no slope or curvature, and so no direction.

  /// From this index on, the curvature is clearly positive.
  [[nodiscard]] Index first_firm() const;

  /// The step to the minimum along the directions from `first` on, under another gradient.
  [[nodiscard]] Vector newton_step(const Vector& gradient, Index first) const;
  [[nodiscard]] Vector newton_step(const Vector& gradient) const {
    return newton_step(gradient, first_firm());
  }

  /// The decrease that the model predicts for newton_step.
  [[nodiscard]] double decrement(const Vector& gradient) const {
    return -gradient.dot(newton_step(gradient)) / 2;
  }
};

/// The root of each variable's own curvature, from the point's Hessian or else its factor.
/// Where that vanishes, the slope and the size of the variable stand in.
Vector natural_scale(const Terrain& terrain, const Point& point);

/// The model of the `free` variables, from the point's Hessian or else its factor.
QuadraticModel dense_model(const Terrain& terrain, const Point& point, Vector scale,
                           const std::vector<Index>& free);

/// The model on a few directions that Lanczos iteration finds, in memory linear in the variables.
QuadraticModel krylov_model(Terrain& terrain, const Point& point);

/// The change of the objective that the point's derivatives predict for a step.
double predicted_change(const Point& point, const Vector& step);

}  // namespace talweg
