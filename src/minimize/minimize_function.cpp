#include <fmt/format.h>

#include "minimize/function_objective.hpp"
#include "plot/descent_figure.hpp"
#include "solve/compare.hpp"
#include "solve/covariance.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace talweg::detail {
namespace {

template <class AnyObjective, class Function>
Result solve_function(const Function& function, Input start, const Options& options, bool exact) {
  const Stopwatch stopwatch;
  if (start.empty()) throw InputError("the start has no variables");
  if (!to_vector(start).allFinite()) throw InputError("the start must be finite");
  if (!options.bounds.empty())
    throw InputError("the variables of a function have no names; bound them with lower and upper");
  if (options.batch) throw InputError("batches are for fits, which have rows to sample");
  const Box box = make_box(options.lower, options.upper, start);
  const auto make_objective = [&] {
    return std::make_unique<AnyObjective>(function, std::ssize(start), box);
  };
  check_options(options, make_objective()->traits());

  Monitor monitor(options);
  Options run_options = options;
  run_options.history |= options.figure;
  Result result;
  // The function may not be safe to call from several threads, unless the caller says so.
  const bool parallel = options.global || is_comparison(options.compare);
  with_threads(parallel && options.threads == 0 ? 1 : options.threads, [&] {
    result = solve(make_objective, to_vector(start), {box, {}, monitor}, run_options);
  });
  if (std::isnan(result.objective))
    throw InputError("the function or its gradient is not finite at the start");
  if (!exact) {
    result.derivatives = Scheme::central;
    result.notes.emplace_back(
        "the derivatives are central differences, since the function gives no exact ones");
  }
  result.seconds.solve = stopwatch.seconds();
  if (options.figure) {
    const auto objective = make_objective();
    result.figure = descent_figure(
        "", result, box, [&](const Vector& x) { return objective->evaluate(x, Need::value).value; },
        shows_descent(options));
  }
  return result;
}

}  // namespace

Result minimize_function(const ScalarFunction& f, Input start, const Options& options) {
  return solve_function<FunctionObjective>(f, start, options, f.gradient != nullptr);
}

SquaresResult minimize_squares(const VectorFunction& f, Input start, const Options& options) {
  SquaresResult result{solve_function<SquaresObjective>(f, start, options, f.jacobian != nullptr)};
  result.residuals = f.values(result.parameters);
  result.rss = to_vector(result.residuals).squaredNorm();
  result.standard_errors.assign(start.size(), kNaN);
  if (!result.converged()) return result;

  const Vector x = to_vector(result.parameters);
  const Box box = make_box(options.lower, options.upper, start);
  const Matrix factor = result.factor.empty()
                            ? SquaresObjective(f, x.size(), box).evaluate(x, Need::factor).factor
                            : Eigen::Map<const Matrix>(result.factor.data(), x.size(), x.size());
  const auto rows = static_cast<double>(result.residuals.size());
  const InverseInformation inverse =
      invert_information(std::sqrt(rows) * factor, box.untouched(x),
                         f.jacobian ? kExactResolution : kEstimatedResolution);
  const double spare_rows = rows - static_cast<double>(inverse.root.cols());
  for (Index i = 0; i < x.size(); ++i) {
    result.inverse_information.push_back(to_std(inverse.root * inverse.root.row(i).transpose()));
    if (spare_rows < 1 || inverse.undetermined[i] || box.touches(x, i)) continue;
    result.standard_errors[i] =
        std::sqrt(result.rss / spare_rows) * inverse.root.row(i).stableNorm();
  }
  return result;
}

}  // namespace talweg::detail
