#pragma once

#include <optional>

#include "solve/evaluator.hpp"

namespace talweg {

/// Reaches a minimum on kinks by Newton's method on ever less rounded versions of the objective.
/// Gives nothing if the objective cannot be rounded, or if the end is no lower than `point`.
std::optional<Point> descend_smoothed(Evaluator& evaluator, const Point& point);

}  // namespace talweg
