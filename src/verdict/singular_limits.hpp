// A constraint has all but no slope where it only touches its limit, as sin(x) <= 1 does, and where
// two of its branches cross. A huge multiplier then makes it look like a wall.
#pragma once

#include "solve/constrained/quadratic_program.hpp"

namespace talweg {

/// A lower point that meets the constraints, from short descents that start beyond such a place.
std::optional<Point> lower_across_singular_limits(Evaluator& evaluator,
                                                  const QuadraticModelAt& model,
                                                  const QuadraticStep& step);

}  // namespace talweg
