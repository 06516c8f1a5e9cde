#include "objective/called_constraint.hpp"

#include "objective/differences.hpp"
#include "support/diagnostics.hpp"

namespace talweg {
namespace {

Vector with_count(const std::vector<double>& values, Index count) {
  refuse_if(std::ssize(values) != count, "a constraint returned {} numbers at first, and now {}",
            count, values.size());
  return to_vector(values);
}

/// A column for each of the function's arguments.
Matrix central_differences(const CalledConstraint& called, const Vector& x, const Box& box,
                           const Eigen::ArrayXd& values) {
  Matrix slopes = Matrix::Zero(called.count, std::ssize(called.places));
  Vector near = x;
  for (Index k = 0; k < slopes.cols(); ++k) {
    const Index i = called.places[k];
    if (box.low_of(i) == box.high_of(i)) continue;
    const auto along = [&](double value) -> Eigen::ArrayXd {
      near(i) = value;
      return called.values(near);
    };
    slopes.col(k) = difference_with_default_step(
        {along, x(i), values, {box.low_of(i), box.high_of(i)}}, Scheme::central);
    near(i) = x(i);
  }
  return slopes;
}

}  // namespace

Vector CalledConstraint::values(const Vector& x) const {
  return with_count(function->outputs.values(as_span(x(places).eval())), count);
}

ConstraintValues CalledConstraint::values_and_slopes(const Vector& x, const Box& box) const {
  const detail::VectorFunction& outputs = function->outputs;
  const Vector arguments = x(places);
  ConstraintValues found;
  const auto add_slope = [&](Index row, Index argument, double slope) {
    if (slope != 0)
      found.slopes.push_back(
          {static_cast<SparseIndex>(row), static_cast<SparseIndex>(places[argument]), slope});
  };
  Matrix dense;
  if (outputs.sparse_jacobian) {
    detail::SparseJacobian sparse;
    found.values = with_count(outputs.sparse_jacobian(as_span(arguments), sparse), count);
    for (Index row = 0; row < count; ++row) {
      for (std::size_t k = sparse.starts[row]; k < sparse.starts[row + 1]; ++k)
        add_slope(row, sparse.columns[k], sparse.slopes[k]);
    }
  } else if (outputs.jacobian) {
    std::vector<double> cells;
    found.values = with_count(outputs.jacobian(as_span(arguments), cells), count);
    dense = Eigen::Map<const Matrix>(cells.data(), count, arguments.size());
  } else {
    found.values = values(x);
    if (all_finite(found.values)) dense = central_differences(*this, x, box, found.values);
  }
  for (Index row = 0; row < dense.rows(); ++row) {
    for (Index k = 0; k < dense.cols(); ++k) add_slope(row, k, dense(row, k));
  }
  // Its arithmetic is unknown, so each term is taken to be rounded a few times.
  found.noise = 2 * kEpsilon *
                (found.values.cwiseAbs() + times(magnitudes(found.slopes), x.cwiseAbs(), count));
  return found;
}

void CalledConstraint::add_hessian(const Vector& x, const Box& box, const Vector& sizes,
                                   const Vector& weights, Triplets& hessian) const {
  if (function->is_linear || weights.isZero(0)) return;
  // The root of the error of the slopes (Nocedal and Wright, section 8.1).
  const bool is_exact = function->outputs.jacobian || function->outputs.sparse_jacobian;
  const double share = is_exact ? kStepForExactGradient : kStepForEstimatedGradient;
  const auto gradient_at = [&](const Vector& at) {
    return transposed_times(values_and_slopes(at, box).slopes, weights, x.size());
  };
  const Vector gradient = gradient_at(x);
  Vector near = x;
  for (const Index j : places) {
    const bool goes_up = box.high_of(j) - x(j) >= x(j) - box.low_of(j);
    near(j) =
        std::clamp(x(j) + (goes_up ? share : -share) * sizes(j), box.low_of(j), box.high_of(j));
    if (near(j) == x(j)) continue;
    const Vector column = (gradient_at(near) - gradient) / (near(j) - x(j));
    near(j) = x(j);
    for (const Index i : places) {
      // Each pair comes twice, and gets the mean.
      if (column(i) != 0 && std::isfinite(column(i)))
        hessian.push_back({static_cast<SparseIndex>(i), static_cast<SparseIndex>(j),
                           column(i) / (i == j ? 1 : 2)});
    }
  }
}

}  // namespace talweg
