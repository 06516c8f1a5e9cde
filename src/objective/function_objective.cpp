#include "objective/function_objective.hpp"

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

}  // namespace talweg
