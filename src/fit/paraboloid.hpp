// The mean squared loss of a linear model is a paraboloid, which one pass determines. Near that
// pass's point, further values and gradients need not read the rows.
#pragma once

#include "solve/objective.hpp"

namespace talweg {

class Paraboloid {
 public:
  /// `factor` is R, with R'R the Hessian.
  explicit Paraboloid(const Matrix& factor) : factor_(factor), lengths_(column_norms(factor)) {}

  /// Takes a point whose value and gradient came from a pass.
  void anchor_at(const Point& point) { anchor_ = point; }

  /// Fills in the value and gradient at `point.x`, unless terms that cancel would cost them more
  /// than two digits. Says whether it did.
  bool extend_to(Point& point) const {
    constexpr double kMostCancellation = 100;
    if (!anchor_.usable()) return false;
    const Vector step = point.x - anchor_.x;
    const Vector change = factor_ * step;
    const double value = anchor_.value + anchor_.gradient.dot(step) + change.squaredNorm() / 2;
    const double gross = anchor_.value + std::pow(lengths_.dot(step.cwiseAbs()), 2);
    if (!(gross < kMostCancellation * value && std::isfinite(value))) return false;
    point.value = value;
    point.gradient = anchor_.gradient + factor_.transpose() * change;
    point.terms = anchor_.terms;
    point.noise = anchor_.noise + 4 * kEpsilon * gross;
    return true;
  }

 private:
  Matrix factor_;
  Vector lengths_;
  Point anchor_;
};

}  // namespace talweg
