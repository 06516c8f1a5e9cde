// What it means that the objective does not rise along some direction: equal minima, a plateau, or
// a variable on its way to infinity.
#pragma once

#include "verdict/local_model.hpp"
#include "verdict/verdict.hpp"

namespace talweg {

struct LevelDirection {
  const Vector& direction;
  bool is_level_both_ways;
  bool is_insensitive;  ///< It is the axis of a variable with no slope or curvature.
  double curvature;     ///< By the exact Hessian, and 0 if rounding could explain it.
  bool met_kink;
};

/// One that has grown enormously along the direction. Growth may be only a matter of units, so it
/// decides only where no valley could be followed.
std::optional<Index> runaway_variable(const LocalModel& local, const LevelDirection& level);

/// `not_unique`, `plateau` or `levels_off`, with the variable to blame.
Verdict interpret_level(const LocalModel& local, const LevelDirection& level);

/// One that has run so far that rounding blurs the objective, which then only seems to have equal
/// minima. A fit has its own test, in singular_fit.hpp.
std::optional<Index> variable_lost_in_rounding(const LocalModel& local);

/// A parameter of a fit whose whole effect is under the noise, and which can grow at no cost but
/// not shrink. Where that noise is an integration's, the probes of mixed directions miss it.
std::optional<Index> variable_lost_in_noise(const LocalModel& local);

/// The parameter of a fit that has run off farthest, if terms of the curve now cancel and leave
/// mostly rounding. The Jacobian then need not look singular.
std::optional<Index> variable_lost_in_cancellation(Evaluator& evaluator, const Point& point);

/// Of the variables that the direction moves, the two most likely to be on their way to infinity.
/// One may only wind about, as a sine of the other does.
std::vector<Index> outbound_variables(const LocalModel& local, const Vector& direction);

}  // namespace talweg
