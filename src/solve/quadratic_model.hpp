// The objective near a point, as independent parabolas along principal directions.
#pragma once

#include <vector>

#include "linalg/decomposition.hpp"
#include "solve/evaluator.hpp"

namespace talweg {

/// f(x + directions * s) = f(x) + sum of slopes(k) s(k) + curvatures(k) s(k)^2 / 2.
/// Without blocks, the directions are orthonormal once each variable is multiplied by its `scale`.
struct QuadraticModel : Decomposition {
  Vector scale;
  Vector slopes;
  /// Free variables of the border with no slope or curvature, and so no direction.
  std::vector<Index> insensitive;
  bool is_estimated = false;  ///< Directions of lower curvature may have been missed.
};

/// The root of each variable's own curvature, from the point's Hessian or else its factor.
/// Where that vanishes, the slope and the size of the variable stand in.
Vector natural_scale(const Evaluator& evaluator, const Point& point);

/// The model of the `free` variables, from the point's Hessian or else its factor.
QuadraticModel decomposed_model(const Evaluator& evaluator, const Point& point, Vector scale,
                                const std::vector<Index>& free);

/// The model on Newton's step and the directions of lowest curvature, from the point's Hessian. It
/// takes a few Cholesky factorisations, which are far quicker than all the eigenvectors.
QuadraticModel lowest_modes_model(const Evaluator& evaluator, const Point& point);

/// The model on a few directions that Lanczos iteration finds, in memory linear in the variables.
QuadraticModel krylov_model(Evaluator& evaluator, const Point& point);
/// The same for variables of these sizes, on no more than so many directions.
QuadraticModel krylov_model(Evaluator& evaluator, const Point& point, const Vector& sizes,
                            Index most_vectors);

/// The change of the objective that the point's derivatives predict for a step.
double predicted_change(const Point& point, const Vector& step);

}  // namespace talweg
