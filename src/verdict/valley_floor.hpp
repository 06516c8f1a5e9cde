// Finds and follows the floor of a valley: the least objective with one variable held.
#pragma once

#include "solve/short_descents.hpp"

namespace talweg {

/// A long stride multiplies a variable by this, which changes a term such as 1/x by most of itself.
inline constexpr double kLongStride = 4;

/// Whether it is so many times its start that a minimum is unlikely there.
bool has_run_off(const Path& path, const Vector& x, Index variable);
/// The variable that has grown most, if it has run off.
std::optional<Index> farthest_run_off(const Path& path, const Vector& x);

/// The least objective that is found from x with `variable` held at `value`: a point of its
/// profile.
Settled floor_at(Evaluator& evaluator, const Vector& x, Index variable, double value);

/// Whether the floor that was found is clearly higher than `point`, or none was found.
bool is_raised(const Settled& floor, const Point& point);

/// A descent may miss a narrow floor, which then seems to rise. So the guesses are tried in turn
/// until one comes to rest as low as `point`, and the lowest end stands.
Settled floor_from_guesses(Evaluator& evaluator, const Point& point,
                           std::initializer_list<Vector> guesses, Index variable, double value);

/// The box in which to follow a valley. Of many variables, it holds all but those with the largest
/// `shares` in its direction.
Box box_along(const Evaluator& evaluator, const Point& point, const Vector& shares);

/// Where several variables have run far, it multiplies them all, since the others may make up for
/// any one. It returns the floor there, if that is lower.
std::optional<Point> lower_farther_out(Evaluator& evaluator, const Point& point);

/// Follows the valley's floor while `variable` changes by `factor` again and again. Where a descent
/// crawls round the bend, this covers a decade in a few steps.
Point stride_along_valley(Evaluator& evaluator, Point point, Index variable, double factor);

}  // namespace talweg
