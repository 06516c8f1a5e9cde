// The cases of the verdict that need no decomposition and no probe.
#pragma once

#include <optional>

#include "solve/evaluator.hpp"

namespace talweg {

/// Positive curvature is believed if Newton's step is under this share of the variables' sizes. On
/// an asymptote or an inflection, such as 1/x or x^3, that step stays a fair share of them.
inline constexpr double kShortNewtonStep = 1e-4;

/// At a pole, the last bit of x is still worth a fair share of the whole descent.
bool is_at_pole(const Evaluator& evaluator, const Point& point);

/// A variable that has run to where doubles end, and so can only seem to be at rest.
std::optional<Index> variable_near_overflow(const Point& point);

/// A descent ends on a saddle only if symmetry keeps all its steps in some plane. This says whether
/// that is known not to be so, which is tracked only for an expensive objective.
bool rules_out_saddle(const Evaluator& evaluator, const Point& point);

/// The remaining decrease, where bounds alone show that the full verdict would find a stationary
/// point with positive curvature and a short Newton step in every direction, and so would probe
/// nothing. Most costly fits end so.
std::optional<double> evident_minimum(const Evaluator& evaluator, const Point& point);

}  // namespace talweg
