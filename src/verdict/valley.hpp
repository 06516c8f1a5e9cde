// Tells a minimum on a nearly level floor from a valley that curves off to infinity, still falling.
// Straight probes cannot: they hit the valley's wall either way.
#pragma once

#include "verdict/valley_floor.hpp"
#include "verdict/verdict.hpp"

namespace talweg {

/// So far out, rounding makes an asymptote level both ways: 1/x has lost nine of its digits.
inline constexpr double kFarGrowth = 1e9;

/// The floor is as low as `point` at `level`, and clearly higher at `raised`. An asymptote rises by
/// degrees in between, while a curve of equal minima ends at once, as a hyperbola does at its
/// vertex.
bool valley_ends(Evaluator& evaluator, const Point& point, Point level, Point raised,
                 Index variable);

/// Holds `variable` at larger and smaller sizes and minimises over the others. The verdict is
/// `minimum`, `not_unique`, `levels_off`, `plateau`, or `sloping` with a lower point.
Verdict test_valley(Evaluator& evaluator, const Point& point, const Vector& tangent,
                    Index variable);

/// Straight probes and long strides all leave a closed curve of equal minima, such as a ring. This
/// takes a short stride each way along the tangent, and finds the floor there with `variable` held.
/// The verdict is `minimum` if that floor rises, and `not_unique` unless `test_valley` knows
/// better.
Verdict test_ring(Evaluator& evaluator, const Point& point, const Vector& tangent, Index variable);

}  // namespace talweg
