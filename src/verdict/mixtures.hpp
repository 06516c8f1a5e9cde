// x*y*z is level along every axis through the origin, yet falls between them. So where several
// directions have no curvature, their combinations are probed too.
#pragma once

#include <vector>

#include "solve/evaluator.hpp"

namespace talweg {

/// Combinations of the columns of `axes`, each to be probed both ways from the point.
std::vector<Vector> mixed_directions(Evaluator& evaluator, const Point& point, Matrix axes);

}  // namespace talweg
