// The objective as one run meets it: inside its box, and with the sense of scale that the run has
// gained. Every test of size is relative to that scale, so none depends on the user's units.
#pragma once

#include <vector>

#include "solve/box.hpp"
#include "solve/monitor.hpp"
#include "solve/objective.hpp"

namespace talweg {

/// Up to this many variables, an n-by-n matrix is cheap enough to build and decompose often.
inline constexpr Index kDenseVariables = 150;

/// The most variables for which one is built at all.
inline constexpr Index kMostDenseVariables = 2000;

class Terrain {
 public:
  Terrain(Objective& objective, const Box& box, const Vector& start, Monitor& monitor);

  [[nodiscard]] Objective& objective() const { return objective_; }
  [[nodiscard]] const Objective::Traits& traits() const { return objective_.traits(); }
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] Monitor& monitor() const { return monitor_; }
  [[nodiscard]] const Vector& start() const { return start_; }
  /// The farthest that each variable has been from its start.
  [[nodiscard]] const Vector& travel() const { return travel_; }

  /// Evaluates at the nearest point of the box. A Hessian that the objective lacks is estimated.
  /// Once the run has visited a point that it could report, this may throw Stopped.
  Point evaluate(Vector x, Need need);

  /// Throws Stopped if the monitor says so.
  void heed_monitor() const {
    if (!monitor_.between_evaluations(objective_.work().evaluations, traits().expensive))
      throw Stopped();
  }

  /// Evaluates the point again if it lacks what is needed.
  void complete(Point& point, Need need);

  /// The relative step for differences of the gradient, and so the relative error of their result.
  [[nodiscard]] double nudge() const { return traits().gradient_is_estimated ? 1e-5 : 1e-7; }

  /// The Hessian times a vector, from the gradient at x + direction, which must be near x.
  Vector curvature_along(const Point& point, const Vector& direction);

  /// Records a step of the run.
  void visit(const Point& point);

  /// How far the objective has fallen since the start.
  [[nodiscard]] double drop_to(const Point& point) const { return start_value_ - point.value; }

  /// The size of each variable: its value or its travel, and zero if both are.
  [[nodiscard]] Vector lengths(const Vector& x) const {
    Vector sizes = x.cwiseAbs().cwiseMax(travel_);
    for (const auto& [variable, size] : held_at_zero_) sizes(variable) = size;
    return sizes;
  }
  /// As `lengths`, with 1 where nothing is known.
  [[nodiscard]] Vector positive_lengths(const Vector& x) const;

  /// Symmetric data can hold a fit's variable at a start of zero, but for rounding error, which is
  /// no guide to its size. Such a variable gets its size from the point's factor instead.
  void size_variables_held_at_zero(const Point& point);

  /// Whether every variable has moved by more than rounding error.
  [[nodiscard]] bool has_left_start(const Vector& x) const;

  /// A descent ends on a saddle only if symmetry keeps all its steps in some plane. This says
  /// whether that is known not to be so, which is tracked only for an expensive objective.
  [[nodiscard]] bool rules_out_saddle(const Point& point) const;

  /// Whether the step changes nothing but the last bits of x.
  [[nodiscard]] bool is_rounding(const Vector& step, const Vector& x) const;

  /// The variables that are not held against a bound by their gradient.
  [[nodiscard]] std::vector<Index> free_variables(const Point& point) const;

  /// The variable that has grown by the largest factor, and that factor.
  [[nodiscard]] std::pair<Index, double> largest_growth(const Vector& x) const;

  /// Whether a trial since the last step had the value minus infinity.
  [[nodiscard]] bool met_minus_infinity() const { return met_minus_infinity_; }

  /// Goes on from `from` through `to` in ever longer strides, while the value falls.
  Point extend(const Vector& from, Point to, Need need);

 private:
  void estimate_hessian(Point& point);

  Objective& objective_;
  const Box& box_;
  Monitor& monitor_;
  Vector start_;
  Vector travel_;
  std::vector<std::pair<Index, double>> held_at_zero_;  ///< With their sizes.
  Matrix first_moves_;  ///< From the start to the first points, one for each variable.
  Index moves_ = 0;
  double start_value_ = kNaN;
  bool met_minus_infinity_ = false;
};

}  // namespace talweg
