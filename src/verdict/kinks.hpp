// Stationarity where the gradient jumps. A point on a kink is a minimum if zero lies in the convex
// hull of the gradients around it (Goldstein, 1977); if not, the hull's shortest vector points
// uphill.
#pragma once

#include <optional>

#include "solve/quadratic_model.hpp"

namespace talweg {

struct KinkTest {
  bool stationary = false;
  bool met_edge = false;  ///< The objective cannot be evaluated just downhill.
  std::optional<Point> lower;
};

/// Samples gradients within `radius` times the size of each variable.
KinkTest test_kink(Evaluator& evaluator, const Point& point, double radius);

/// The same idea in the metric of a model whose curvature is all positive: Newton's step for the
/// shortest gradient in the hull runs along the kink, and says how much is left to gain there.
KinkTest test_kink_with_curvature(Evaluator& evaluator, const Point& point,
                                  const QuadraticModel& model);

/// The shortest sum of a point in the convex hull of `columns` and any positive multiples of
/// `rays`.
Vector shortest_in_hull(const Matrix& columns, const Matrix& rays);

}  // namespace talweg
