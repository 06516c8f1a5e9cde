// The first-order condition. A smooth point is stationary if Newton's step is negligible, or is
// beyond what the arithmetic resolves. A point on a kink is if the gradients around it cancel.
#pragma once

#include "verdict/local_model.hpp"
#include "verdict/verdict.hpp"

namespace talweg {

/// `minimum` if the point is stationary, and otherwise `sloping`, perhaps with a lower point.
Verdict test_newton_step(const LocalModel& local, Strictness strictness);

/// For a point that failed that test. It may also be `on_kink`, or at the `edge` of the domain.
Verdict test_nearby_gradients(const LocalModel& local, Strictness strictness);

}  // namespace talweg
