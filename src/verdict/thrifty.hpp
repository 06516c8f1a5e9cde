// The verdict on a user's function, at a cost in proportion to that of the descent. It builds one
// quadratic model, takes Newton's last steps on it, and checks by values the directions that the
// model leaves in doubt.
#pragma once

#include "objective/function_objective.hpp"
#include "verdict/verdict.hpp"

namespace talweg {

/// Nothing if the point needs the full verdict, as on a kink, a plateau or an asymptote. A noisy
/// function always gets its verdict here, since the full one relies on all the digits of a double.
std::optional<Verdict> judge_thriftily(Evaluator& evaluator, FunctionObjective& function,
                                       const Point& point, Strictness strictness);

}  // namespace talweg
