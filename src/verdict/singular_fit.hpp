// A model can approach a simpler one as a parameter runs off: a decay becomes a line, or two terms
// merge. Long before the arithmetic gives out, the loss is level to the last digit and the Jacobian
// is singular, just as when parameters are redundant. But redundancy is the same everywhere, while
// this singularity fades on the way back in, where the loss also rises. On data without noise
// the descent goes on until rounding hides the parameter itself, which the same walk reveals.
#pragma once

#include "verdict/local_model.hpp"
#include "verdict/verdict.hpp"

namespace talweg {

/// For a point that has passed as a minimum: `levels_off`, `shrinks_away`, or a lower point.
/// Nothing if the verdict stands.
std::optional<Verdict> test_singular_fit(const LocalModel& local);

}  // namespace talweg
