// Looks along a direction for what derivatives at one point cannot show.
#pragma once

#include "solve/quadratic_model.hpp"

namespace talweg {

struct Probe {
  enum class Finding {
    lower,    ///< `point` is clearly lower.
    rises,    ///< Or ends, at the edge of the function's domain.
    blocked,  ///< Flat as far as a bound.
    flat,     ///< Flat as far as the probe went.
  };

  Finding finding = Finding::flat;
  Point point;
  bool met_kink = false;  ///< The slope predicted a fall that did not come.
  bool met_edge = false;  ///< The very first step could not be evaluated.
};

class Prober {
 public:
  Prober(Evaluator& evaluator, const Point& origin, const QuadraticModel& model)
      : evaluator_(evaluator), origin_(origin), model_(model) {}

  /// How many times `direction` makes a move as large as the variables that it changes. It is 0 if
  /// they have never left zero.
  [[nodiscard]] double unit_length(const Vector& direction) const;

  /// Goes outward in growing steps until the value changes. The directions of the model from
  /// `first_minimized` on are minimised over at each step, so that a curved valley is followed.
  Probe scan(const Vector& direction, Index first_minimized);

  /// Checks that a direction of positive curvature rises, usually in one evaluation.
  Probe confirm_rise(const Vector& direction, double curvature);

  /// These look only for a lower point, much nearer or much farther than `scan` does.
  Probe look_near(const Vector& direction);
  Probe look_far(const Vector& direction);
  /// The same between the distances of `scan`, which may step over a dip in a plateau.
  Probe look_between(const Vector& direction);

 private:
  Point valley_floor(const Vector& x, Index first_minimized);
  Probe examine_edge(const Vector& step, double flat, double raised, Index first_minimized);
  std::optional<Point> lower_beyond_tiny(const Vector& level_move);
  Probe look_at(const Vector& direction, std::span<const double> distances);
  [[nodiscard]] bool is_raised(const Point& point) const {
    return !point.usable() || clearly_lower(origin_, point);
  }
  [[nodiscard]] bool predicts_fall(const Vector& x) const;

  Evaluator& evaluator_;
  const Point& origin_;
  const QuadraticModel& model_;
};

}  // namespace talweg
