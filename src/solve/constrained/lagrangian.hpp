// The objective plus the multipliers times the constraints.
#pragma once

#include "solve/constrained/units.hpp"

namespace talweg {

/// The bounds of the variables, and then the limits of the constraints.
Box all_limits(const Evaluator& evaluator);
/// What those apply to: the variables, and then the values of the constraints.
Vector levels_of(const Point& point);

/// What a point needs for `lagrangian_hessian` to cost no further evaluation of the objective.
Need need_for_curvature(const Objective::Traits& traits);

/// `multipliers` are those of the constraints alone.
Vector lagrangian_gradient(const Point& point, const Vector& multipliers);

/// From the point's Hessian, or else its Gauss-Newton factor.
Triplets lagrangian_hessian(const Evaluator& evaluator, const Point& point,
                            const Vector& multipliers);

/// The least change in the Lagrangian that rounding cannot explain.
double lagrangian_noise(const Point& point, const Vector& multipliers, const Triplets& hessian);

}  // namespace talweg
