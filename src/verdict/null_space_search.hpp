// A sparse curvature cannot tell a direction that is all but flat from one that is flat, as between
// an intercept and the slope on a timestamp. Values and gradients still can.
#pragma once

#include <optional>

#include "linalg/sparse_system.hpp"
#include "solve/evaluator.hpp"

namespace talweg {

/// A point that is clearly lower, along the directions that the point's sparse curvature does not
/// resolve, if there is one.
std::optional<Point> search_null_space(Evaluator& evaluator, const Point& point);

/// Whether the objective has curvature in the system's null space all the same.
bool rises_in_null_space(Evaluator& evaluator, const Point& point, const SparseSystem& system);

}  // namespace talweg
