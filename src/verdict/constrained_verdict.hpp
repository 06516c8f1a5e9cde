// Whether a point is a minimum under constraints, whichever method reached it. It must be feasible,
// and stationary with multipliers of the right signs, and the objective must not fall along the
// constraints. The point's own multipliers, if it has any, are only a first guess.
#pragma once

#include "verdict/verdict.hpp"

namespace talweg {

Verdict judge_constrained(Evaluator& evaluator, Point point, Strictness strictness);

}  // namespace talweg
