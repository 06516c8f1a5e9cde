#include "objective/violation.hpp"

#include <numeric>

#include "linalg/triangle.hpp"

namespace talweg {
namespace {

Objective::Traits traits_of_violation(const Constraints& constraints, const Point& at_start) {
  // A constraint couples all its variables in J'J, whose factor takes cubic time in their number.
  constexpr double kLongestRow = 500;
  Vector lengths = Vector::Zero(constraints.size());
  for (const Triplet& slope : at_start.constraints.slopes) lengths(slope.row) += 1;
  const bool is_few = at_start.x.size() <= kFewUnknowns;
  const bool is_sparse = !is_few && (lengths.array() <= kLongestRow).all();
  return {.size = at_start.x.size(),
          .may_have_kinks = constraints.may_have_kinks(),
          .has_hessian = is_few && constraints.has_hessian(),
          .has_factor = is_few || is_sparse,
          .gradient_is_estimated = !constraints.has_exact_slopes(),
          .is_sparse = is_sparse};
}

}  // namespace

Violation::Violation(const Constraints& constraints, const Box& box, const Vector& units,
                     const Point& at_start)
    : Objective(traits_of_violation(constraints, at_start)),
      constraints_(constraints),
      box_(box),
      weights_(units.cwiseInverse()) {}

void Violation::compute(Point& point, Need need) {
  const Index size = point.x.size();
  ConstraintValues found = constraints_.values_and_slopes(point.x, box_);
  const Vector residuals = weights_.cwiseProduct(constraints_.violations(found.values));
  const Box& limits = constraints_.limits();
  const Vector weights =
      (residuals.array() != 0 || limits.low.array() == limits.high.array()).select(weights_, 0);
  const Vector noise = weights.cwiseProduct(found.noise);
  point.value = all_finite(found.values) ? residuals.squaredNorm() / 2 : kNaN;
  point.noise = kEpsilon * point.value + noise.dot(residuals.cwiseAbs() + noise / 2);
  if (need == Need::value || !std::isfinite(point.value)) return;

  Triplets& slopes = found.slopes;
  for (auto& [row, column, slope] : slopes) slope = weights(row) == 0 ? 0 : weights(row) * slope;
  point.gradient = transposed_times(slopes, residuals, size);
  if (need == Need::gradient) return;
  if (traits().is_sparse) {
    point.factor = sparse_factor(slopes);
    return;
  }
  const Matrix jacobian = to_matrix(slopes, residuals.size(), size);
  if (need == Need::factor) {
    point.factor = {Curvature::Form::factor, triangular_factor(jacobian)};
    return;
  }
  Triplets bends;
  constraints_.add_hessian(point.x, box_, {}, weights.cwiseProduct(residuals), bends);
  point.hessian = {Curvature::Form::hessian,
                   jacobian.transpose() * jacobian + to_symmetric_matrix(bends, size)};
}

// The slopes come row by row.
Curvature Violation::sparse_factor(const Triplets& slopes) {
  detail::SparseJacobian jacobian{.starts = std::vector<std::size_t>(constraints_.size() + 1)};
  for (const auto& [row, column, slope] : slopes) {
    ++jacobian.starts[row + 1];
    jacobian.columns.push_back(column);
    jacobian.slopes.push_back(slope);
  }
  std::partial_sum(jacobian.starts.begin(), jacobian.starts.end(), jacobian.starts.begin());
  if (!gram_ || !gram_->serves(jacobian)) gram_.emplace(jacobian, traits().size);
  return {Curvature::Form::factor, gram_->of(jacobian)};
}

}  // namespace talweg
