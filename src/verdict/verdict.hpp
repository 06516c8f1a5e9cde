// Whether a point is a minimum within its bounds, whichever method reached it.
#pragma once

#include <optional>

#include "solve/evaluator.hpp"

namespace talweg {

struct Verdict {
  enum class Kind {
    minimum,
    on_kink,          ///< A minimum at which the gradient jumps.
    not_unique,       ///< A minimum among others of equal value.
    ill_conditioned,  ///< A minimum too flat in some direction for a sparse matrix to show.
    sloping,          ///< Not stationary.
    saddle,           ///< Stationary, but a lower point is near.
    plateau,          ///< The objective has stopped responding to `variable`.
    levels_off,       ///< It falls ever more gently as `variable` runs off.
    shrinks_away,     ///< The same, as `variable` nears a zero that the model cannot have.
    pole,             ///< It falls without limit towards the point.
    edge,             ///< It falls towards points where it cannot be evaluated.
    infeasible,       ///< It breaks a constraint.
  };

  Kind kind = Kind::sloping;
  Index variable = 0;
  std::optional<Point> lower;    ///< A point to go on from: lower, or as low and less blurred.
  double remaining = kNaN;       ///< The decrease that the local model still predicts.
  Index directions_tried = 0;    ///< Where the curvature is known only in a subspace.
  std::optional<Point> refined;  ///< The minimum itself, if the verdict took the last steps to it.
  double noise = 0;  ///< Of a noisy function, with how far each variable can move within it.
  Vector precision;
  Vector multipliers;  ///< At a minimum under constraints, as in Point.

  [[nodiscard]] bool is_minimum() const {
    return kind == Kind::minimum || kind == Kind::on_kink || kind == Kind::not_unique ||
           kind == Kind::ill_conditioned;
  }
};

enum class Strictness {
  last_digit,    ///< Any better point that can be found overturns the verdict.
  eight_digits,  ///< A point that close to a minimum counts as one.
  brief,         ///< As eight_digits, but nothing is spent on a point that is plainly sloping.
};

Verdict judge(Evaluator& evaluator, const Point& point, Strictness strictness);

}  // namespace talweg
