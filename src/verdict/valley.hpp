// Tells a minimum on a nearly level floor from a valley that curves off to infinity, still falling.
// Straight probes cannot: they hit the valley's wall either way.
#pragma once

#include "verdict/verdict.hpp"

namespace talweg {

/// Holds `variable` at larger and smaller sizes and minimises over the others. The verdict is
/// `minimum`, `not_unique`, `levels_off`, or `sloping` with a lower point.
Verdict test_valley(Evaluator& evaluator, const Point& point, const Vector& tangent,
                    Index variable);

/// Follows the valley's floor while `variable` changes by `factor` again and again. Where a descent
/// crawls round the bend, this covers a decade in a few steps.
Point stride_along_valley(Evaluator& evaluator, Point point, Index variable, double factor);

}  // namespace talweg
