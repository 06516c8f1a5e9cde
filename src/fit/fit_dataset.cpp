#include "fit/fit_dataset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "fit/single_fit.hpp"
#include "fit/summary.hpp"
#include "formula/expr.hpp"
#include "kernel/block_runner.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

/// The first row on which the prediction is not finite, or not what the loss allows.
std::optional<std::size_t> first_bad_row(const Model& model, const RowSet& rows, const Vector& x,
                                         Loss loss) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  Graph graph = model.graph;
  const Expr value{&graph, model.prediction};
  const Expr allowed =
      apply(Op::less_equal, constant_like(value, is_likelihood(loss) ? 0 : -kLargest), value) *
      apply(Op::less_equal, value, constant_like(value, loss == Loss::logistic ? 1 : kLargest));
  const Extremes found = rows.extremes(compile(graph, {&allowed.id, 1}, Program::Form::exact),
                                       as_span(x), 0, rows.count());
  return found.least == 0 ? std::optional(found.least_row) : std::nullopt;
}

[[noreturn]] void refuse_start(const Model& model, const AllRows& all, const Result& result,
                               Loss loss) {
  const Vector start = to_vector(result.parameters);
  if (!start.allFinite())
    throw InputError(result.message + "; check the formula, or give a --start");
  const RowSet& rows = *all.groups.front().rows;
  const std::string point = describe_point(model.parameters, as_span(start));
  const std::optional<std::size_t> row = first_bad_row(model, rows, start, loss);
  if (!row) {
    throw InputError(fmt::format(
        "the loss or its slope is not finite at the start, {}; choose another --start", point));
  }
  Graph graph = model.graph;
  const double bad =
      evaluate_rows(graph, model.prediction, rows.take({&*row, 1}).rows(), as_span(start))[0];
  std::string fault = fmt::format("{:g}, which the {} loss does not allow,", bad, to_string(loss));
  if (!std::isfinite(bad)) fault = std::isnan(bad) ? "NaN" : "infinite";
  throw InputError(fmt::format("{}: the model is {} at the start, {}; choose another --start",
                               all.place(*row), fault, point));
}

void add_notes(FitResult& result, const Dataset& data, const Problem& problem) {
  result.notes.insert(result.notes.begin(), data.notes.begin(), data.notes.end());
  if (data.skipped.count > 0) {
    result.notes.push_back(
        fmt::format("{} {} left out for a missing value: {}{}", data.skipped.count,
                    data.skipped.count == 1 ? "row was" : "rows were",
                    fmt::join(data.skipped.first_places, "; "),
                    data.skipped.count > data.skipped.first_places.size() ? "; ..." : ""));
  }
  if (!result.undetermined.empty()) {
    result.notes.push_back(fmt::format(
        "the data cannot determine {}: other values, at least near these, fit just as well",
        listed(result.undetermined)));
  }
  if (problem.is_penalised())
    result.notes.emplace_back("a penalty biases the estimates, so no standard errors are given");
}

void describe_model(FitResult& result, std::string_view formula, const Model& model,
                    const FitOptions& options) {
  result.columns = model.columns;
  result.model.formula = formula;
  result.model.loss = options.loss;
  result.model.names = model.parameters;
  for (const auto& entry : model.fixed) result.model.names.push_back(entry.first);
  result.model.predictors = model.predictors;
  result.model.origins = model.origins;
  result.model.sigma = options.sigma;
  result.model.by = options.by;
}

}  // namespace

FitResult fit_dataset(std::string_view formula, const Dataset& data, const AllRows& rows,
                      const FitOptions& options) {
  Monitor monitor(options.solver);
  const Problem problem(data.model, options, monitor);
  FitResult result;
  if (data.group_column) {
    result = fit_groups(problem, rows.groups);
  } else {
    result = fit_rows(problem, *rows.groups.front().rows);
    if (std::isnan(result.objective) && !monitor.stopped())
      refuse_start(data.model, rows, result, options.loss);
    add_fixed_parameters(result, data.model);
  }
  result.rows_skipped = static_cast<std::int64_t>(data.skipped.count);
  result.other_lines = data.table.other_lines;
  add_notes(result, data, problem);
  describe_model(result, formula, data.model, options);
  for (FitResult& group : result.groups) describe_model(group, formula, data.model, options);
  return result;
}

}  // namespace talweg
