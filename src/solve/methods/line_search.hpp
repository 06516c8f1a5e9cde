#pragma once

#include <optional>

#include "solve/evaluator.hpp"

namespace talweg {

/// Armijo's constant, and below the curvature condition's, as Nocedal and Wright (section 3.1)
/// advise.
inline constexpr double kSufficientDecrease = 1e-4;

struct Wolfe {
  double flatness = 0.9;  ///< The slope must shrink to this fraction of its first value.
  bool strong = true;     ///< Also limit how steeply it may climb; across a kink it cannot be.
  int most_trials = 60;   ///< Enough to bisect a double.
};

struct LineStep {
  Point point;
  double length;  ///< As a multiple of the direction.
};

/// Searches along the projection of x + t * direction onto the box, from t = `first_length`.
/// Gives nothing if no lower point is found.
std::optional<LineStep> line_search(Evaluator& evaluator, const Point& from,
                                    const Vector& direction, double first_length,
                                    const Wolfe& wolfe);

/// Multipliers for the gradient that undo the units of the variables, such that a full step along
/// the product is a fair first guess. They come from the curvature where that is cheap to have.
Vector diagonal_preconditioner(Evaluator& evaluator, const Point& point);

/// Notices when a method's steps have stopped making any measurable progress.
class ProgressWatch {
 public:
  explicit ProgressWatch(int most_idle_steps) : most_idle_steps_(most_idle_steps) {}

  /// Records a step, and says whether it is time to stop.
  bool idle_after(const Evaluator& evaluator, const Point& before, const Point& after);

 private:
  int most_idle_steps_;
  double least_value_ = kInfinity;
  double least_slope_ = kInfinity;
  int idle_steps_ = 0;
};

}  // namespace talweg
