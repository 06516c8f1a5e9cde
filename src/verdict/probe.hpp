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
  /// The slope promised a fall that did not come: the sign of a kink.
  bool broke_promise = false;
  bool met_edge = false;  ///< The very first step could not be evaluated.
};

class Prober {
 public:
  Prober(Evaluator& evaluator, const Point& origin, const QuadraticModel& model)
      : evaluator_(evaluator), origin_(origin), model_(model) {}

  /// How many times `direction` makes a move as large as the variables that it changes.
  [[nodiscard]] double reach(const Vector& direction) const;

  /// Walks outward in growing steps until the value changes. The directions of the model from
  /// `first_stiff` on are minimised over at each step, so that a curved valley is followed.
  Probe walk(const Vector& direction, Index first_stiff);

  /// Checks that a direction of positive curvature rises, usually in one evaluation.
  Probe confirm_rise(const Vector& direction, double curvature);

  /// Looks only for a lower point, much nearer and much farther than `walk` does.
  Probe glance(const Vector& direction, bool near);

 private:
  Point valley_floor(const Vector& x, Index first_stiff);
  Probe examine_edge(const Vector& step, double flat, double raised, Index first_stiff);
  [[nodiscard]] bool is_raised(const Point& point) const {
    return !point.usable() || clearly_lower(origin_, point);
  }

  [[nodiscard]] bool promises_fall(const Vector& x) const {
    return origin_.gradient.dot(x - origin_.x) < -10 * origin_.noise;
  }

  Evaluator& evaluator_;
  const Point& origin_;
  const QuadraticModel& model_;
};

}  // namespace talweg
