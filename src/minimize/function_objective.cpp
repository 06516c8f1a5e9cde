#include "minimize/function_objective.hpp"

#include "kernel/row_sums.hpp"

namespace talweg {
namespace {

DiffOptions central_within(const Box& box) {
  return {.scheme = Scheme::central, .lower = to_std(box.low), .upper = to_std(box.high)};
}

}  // namespace

FunctionObjective::FunctionObjective(const detail::ScalarFunction& function, Index size,
                                     const Box& box)
    : Objective({.size = size, .gradient_is_estimated = !function.gradient}),
      function_(function),
      differences_(function.gradient ? DiffOptions() : central_within(box)) {}

void FunctionObjective::compute(Point& point, Need need) {
  if (function_.gradient && need != Need::value) {
    point.gradient.resize(point.x.size());
    point.value = function_.gradient(
        as_span(point.x), {point.gradient.data(), static_cast<std::size_t>(point.x.size())});
  } else {
    point.value = function_.value(as_span(point.x));
  }
  if (!function_.gradient && need != Need::value && std::isfinite(point.value)) {
    const auto counted = [&](detail::Input x) {
      if (std::equal(x.begin(), x.end(), point.x.begin())) return point.value;
      count({.evaluations = 1});
      return function_.value(x);
    };
    point.gradient =
        to_vector(detail::gradient_of({counted}, as_span(point.x), differences_).slopes);
  }
  // The function's own arithmetic is unknown; a sum with a term for each variable is assumed.
  const double inputs =
      point.has(Need::gradient) ? point.gradient.cwiseProduct(point.x).lpNorm<1>() : 0;
  point.noise =
      kEpsilon *
      ((4 + std::sqrt(static_cast<double>(point.x.size()))) * std::abs(point.value) + inputs);
}

SquaresObjective::SquaresObjective(const detail::VectorFunction& function, Index size,
                                   const Box& box)
    : Objective({.size = size,
                 .has_factor = true,
                 .gradient_is_estimated = !function.jacobian,
                 .expensive = true}),
      function_(function),
      differences_(function.jacobian ? DiffOptions() : central_within(box)) {}

void SquaresObjective::compute(Point& point, Need need) {
  detail::Slopes found;
  if (function_.jacobian && need != Need::value) {
    found.values = function_.jacobian(as_span(point.x), found.slopes);
  } else {
    found.values = function_.values(as_span(point.x));
  }
  if (rows_ == 0) rows_ = found.values.size();
  if (found.values.size() != rows_ || rows_ == 0)
    throw InputError(
        "the function must always return the same number of residuals, and at least one");
  const Vector residuals = to_vector(found.values);
  const auto rows = static_cast<double>(rows_);
  point.value = residuals.squaredNorm() / 2 / rows;
  point.noise = 8 * kEpsilon * point.value;
  if (need == Need::value || !std::isfinite(point.value)) return;

  if (!function_.jacobian) {
    const auto counted = [&](detail::Input x) {
      if (std::equal(x.begin(), x.end(), point.x.begin())) return found.values;
      count({.evaluations = 1});
      return function_.values(x);
    };
    found.slopes = detail::jacobian_of({counted}, as_span(point.x), differences_).slopes;
  }
  if (std::ssize(found.slopes) != residuals.size() * point.x.size())
    throw InputError(
        "the Jacobian must have a row for each residual and a column for each variable");
  const Matrix jacobian =
      Eigen::Map<const Matrix>(found.slopes.data(), residuals.size(), point.x.size());
  point.gradient = jacobian.transpose() * residuals / rows;
  if (need == Need::factor) {
    point.factor.setZero(point.x.size(), point.x.size());
    merge_factors(point.factor, jacobian);
    point.factor /= std::sqrt(rows);
  }
  const double terms = column_norms(jacobian).dot(point.x.cwiseAbs()) / std::sqrt(rows);
  point.noise += 2 * kEpsilon * terms * std::sqrt(2 * point.value) + std::pow(kEpsilon * terms, 2);
}

// A step of k standard errors lowers the objective by k^2 * objective / rows. Differences do not
// give the gradient well enough to come nearer than this.
double SquaresObjective::negligible_decrease(const Point& point) const {
  const double k = function_.jacobian ? 1e-10 : 1e-7;
  return k * k * point.value / static_cast<double>(rows_);
}

}  // namespace talweg
