// Fits of C++ functions, whose parameters have places and no names.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "objective/box.hpp"
#include "support/diagnostics.hpp"
#include "talweg/detail/curve_function.hpp"

namespace talweg::detail {

FitResult fit_by_position(CurveFunction function, std::span<double> x, const Columns& data,
                          FitOptions options) {
  const Box box =
      make_box(std::exchange(options.solver.lower, {}), std::exchange(options.solver.upper, {}), x);
  for (Index i = 0; i < std::ssize(x); ++i) {
    const std::string& name = function.parameters.emplace_back(fmt::format("x[{}]", i));
    options.start.try_emplace(name, x[i]);
    if (box.bounded()) options.solver.bounds.try_emplace(name, Interval{box.low(i), box.high(i)});
  }
  for (const Column& column : data) {
    const bool has_role = column.name == function.response || column.name == options.sigma ||
                          column.name == options.by;
    if (!has_role && column.texts.empty()) function.predictors.push_back(column.name);
  }

  FitResult result = fit_function(function, data, options);
  // A parameter that differs from group to group has no one value.
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto found = std::find(result.names.begin(), result.names.end(), function.parameters[i]);
    x[i] = found == result.names.end() ? kNaN : result.parameters[found - result.names.begin()];
  }
  return result;
}

FitResult fit_residuals(const VectorFunction& residuals, std::span<double> x,
                        const Options& options) {
  // Even the call that only counts the residuals stays within the bounds.
  make_box(options.lower, options.upper, x);
  const std::vector<double> zeros(residuals.values(x).size());
  refuse_if(zeros.empty(), "the function returns no residuals");
  const CurveFunction function{
      .gives_residuals = true,
      .on_rows = [&](std::span<const std::size_t> /*rows*/) { return residuals; }};
  FitResult result =
      fit_by_position(function, x, {{"y", zeros}}, {.solver = options, .residuals = true});
  result.residuals = std::exchange(result.fitted, {});
  result.work += {.evaluations = 1};
  return result;
}

}  // namespace talweg::detail
