#include "verdict/null_space_search.hpp"

#include <algorithm>

namespace talweg {
namespace {

/// Lengthens the step until the slope along it has changed enough to place its zero by a secant.
std::optional<Point> line_minimum(Evaluator& evaluator, const Point& from,
                                  const Vector& direction) {
  constexpr double kMargin = 100;   // The first trial should gain this many times the rounding.
  constexpr double kStride = 30;    // So that a change just under kChange stays under 1.
  constexpr double kChange = 0.01;  // Of the slope: far above its rounding.
  constexpr int kMostStrides = 12;  // Beyond 10^17 times the first, a step is all rounding.
  const double slope = from.gradient.dot(direction);
  if (!(slope < 0)) return std::nullopt;
  double length = std::max(1.0, kMargin * least_measurable(from) / -slope);
  // A slope that needs a step as long as the variables to show is itself rounding.
  const Vector sizes = evaluator.path().positive_lengths(from.x);
  if (!((length * direction).array().abs() <= sizes.array()).all()) return std::nullopt;

  // Slopes guide the search, since values that are made of differences have far more rounding.
  for (int stride = 0; stride < kMostStrides; ++stride, length *= kStride) {
    Point trial = evaluator.evaluate(from.x + length * direction, Need::gradient);
    if (!trial.usable()) break;
    const double change = 1 - trial.gradient.dot(direction) / slope;
    if (std::abs(change) < kChange) continue;
    if (change > 0) {
      Point last = evaluator.evaluate(from.x + length / change * direction, Need::gradient);
      if (clearly_lower(last, from)) return last;
    }
    return clearly_lower(trial, from) ? std::optional(std::move(trial)) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

// Conjugate gradients (Polak and Ribiere), with the shifted system as the preconditioner.
std::optional<Point> search_null_space(Evaluator& evaluator, const Point& point) {
  constexpr int kMostSteps = 30;
  constexpr double kLeastKept = 0.01;  // Of the slope, by a pass. Newton's steps do the rest.
  const Curvature& curvature = evaluator.curvature_at(point);
  if (!curvature.is_sparse()) return std::nullopt;
  const auto system = curvature.undamped(evaluator.free_variables(point));
  if (!system) return std::nullopt;

  std::optional<Point> best;
  Vector direction = Vector::Zero(point.x.size());
  Vector last_gradient = point.gradient;
  double last_square = 1;
  for (int step = 0; step < kMostSteps; ++step) {
    const Point& here = best ? *best : point;
    // Each pass leaves of a resolved direction the shift over its curvature.
    const Vector first = system->null_part(system->solve(-here.gradient));
    const Vector descent = system->null_part(first);
    if (!(descent.dot(here.gradient) < kLeastKept * first.dot(here.gradient))) break;
    const double share = descent.dot(last_gradient - here.gradient) / last_square;
    direction = descent + std::max(share, 0.0) * direction;
    last_gradient = here.gradient;
    last_square = -descent.dot(here.gradient);
    std::optional<Point> lower = line_minimum(evaluator, here, direction);
    if (!lower) break;
    best = std::move(lower);
  }
  return best;
}

// Along the tangent of a curved symmetry, such as a rotation, the rise is of fourth order.
bool rises_in_null_space(Evaluator& evaluator, const Point& point, const SparseSystem& system) {
  // Of x: far enough for that order to outweigh what is left of the slope.
  constexpr double kShare = 0.01;
  // Twice the move gives 4 times a rise of second order, and at least 8 times one of higher order.
  constexpr double kSecondOrder = 4;
  constexpr double kSlack = 1;
  constexpr double kLeastCurvature = 1e-19;  // Of the diagonal. The error of a sample gives less.
  const Vector scale = evaluator.curvature_at(point).root_diagonal();
  const double length = kShare * scale.cwiseProduct(point.x).norm();
  Vector move = system.null_samples(1);
  move *= length / scale.cwiseProduct(move).norm();
  const auto rise_at = [&](double times) {
    const Vector x = point.x + times * move;
    if (!x.allFinite() || evaluator.box().project(x) != x) return kNaN;
    const Point there = evaluator.evaluate(x, Need::value);
    return clearly_lower(point, there)
               ? there.value - point.value - times * point.gradient.dot(move)
               : kNaN;
  };
  const double rise = rise_at(1);
  return rise > kLeastCurvature * length * length &&
         std::abs(rise_at(2) / rise - kSecondOrder) < kSlack;
}

}  // namespace talweg
