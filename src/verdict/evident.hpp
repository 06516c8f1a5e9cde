// The cases of the verdict that need no decomposition and no probe.
#pragma once

#include <optional>

#include "solve/evaluator.hpp"

namespace talweg {

/// A firm direction is pinned down if Newton's step along it is under this share of its reach.
inline constexpr double kPinnedDown = 1e-4;

/// At a pole, the last bit of x is still worth a fair share of the whole descent.
bool is_at_pole(const Evaluator& evaluator, const Point& point);

/// A descent ends on a saddle only if symmetry keeps all its steps in some plane. This says whether
/// that is known not to be so, which is tracked only for an expensive objective.
bool rules_out_saddle(const Evaluator& evaluator, const Point& point);

/// The remaining decrease, where bounds alone show that the full verdict would find a stationary
/// point with every direction firm and pinned down, and so would probe nothing. Most costly fits
/// end so.
std::optional<double> evident_minimum(const Evaluator& evaluator, const Point& point);

}  // namespace talweg
