// Sequential quadratic programming from near a minimum. It puts the point exactly on the
// constraints that are active, and gains the last digits.
#pragma once

#include "solve/constrained/quadratic_program.hpp"

namespace talweg {

/// Enough to hold a step still along a direction that is flat, and little beside any curvature.
inline constexpr double kUsualDamping = 1e-10;

/// Whether the step is under eight digits of each variable.
bool is_short(const QuadraticStep& step, const QuadraticModelAt& model, const Path& path);
/// Whether it would change the Lagrangian by less than rounding can resolve.
bool gains_nothing(const QuadraticStep& step, const QuadraticModelAt& model);

/// `point` has its multipliers, and so has the result. Nothing if the steps do not contract.
std::optional<Point> finish_by_sqp(Evaluator& evaluator, QuadraticProgram& program, Point point,
                                   WorkingSet working_set);

/// The point nearest to x, in these units, that meets the constraints and is on the limits that
/// `held` names. It has only its constraints evaluated. Nothing if Newton's steps do not find one.
std::optional<Point> nearest_feasible(Evaluator& evaluator, QuadraticProgram& program, Vector x,
                                      const WorkingSet& held, const Units& units);

}  // namespace talweg
