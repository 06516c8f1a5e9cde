// The verdict on a sparse curvature, where a few factorisations can settle it. The full one would
// take hundreds of solutions and evaluations.
#pragma once

#include "verdict/verdict.hpp"

namespace talweg {

/// A minimum, one of many that a symmetry of the objective makes equal, or a lower point. Nothing
/// if the point is in doubt.
std::optional<Verdict> judge_by_factors(Evaluator& evaluator, Point point, Strictness strictness);

}  // namespace talweg
