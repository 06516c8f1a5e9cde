#include "talweg/fit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "fit/groups.hpp"
#include "fit/single_fit.hpp"
#include "fit/summary.hpp"
#include "kernel/block_runner.hpp"
#include "plot/fit_figure.hpp"
#include "support/names.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

[[noreturn]] void refuse_start(const Dataset& data, const Result& result, Loss loss) {
  const Vector start = to_vector(result.parameters);
  if (!start.allFinite())
    throw InputError(result.message + "; check the formula, or give a --start");
  Graph graph = data.model.graph;
  const std::vector<double> values =
      evaluate_rows(graph, data.model.prediction, rows_of(data.table), as_span(start));
  const auto bad = std::find_if(values.begin(), values.end(), [loss](double value) {
    return !std::isfinite(value) || (is_likelihood(loss) && value < 0) ||
           (loss == Loss::logistic && value > 1);
  });
  const std::string point = describe_point(data.model.parameters, as_span(start));
  if (bad == values.end()) {
    throw InputError(fmt::format(
        "the loss or its slope is not finite at the start, {}; choose another --start", point));
  }
  std::string fault = fmt::format("{:g}, which the {} loss does not allow,", *bad, to_string(loss));
  if (!std::isfinite(*bad)) fault = std::isnan(*bad) ? "NaN" : "infinite";
  throw InputError(fmt::format("{}: the model is {} at the start, {}; choose another --start",
                               data.table.place(bad - values.begin()), fault, point));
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

FitResult fit_dataset(std::string_view formula, const Dataset& data, const FitOptions& options) {
  Monitor monitor(options.solver);
  const Problem problem(data.model, options, monitor);
  FitResult result;
  if (data.group_column) {
    result = fit_groups(problem, data);
  } else {
    result = fit_rows(problem, rows_of(data.table));
    if (std::isnan(result.objective) && !monitor.stopped())
      refuse_start(data, result, options.loss);
    add_fixed_parameters(result, data.model);
  }
  result.rows_skipped = static_cast<std::int64_t>(data.skipped.count);
  add_notes(result, data, problem);
  describe_model(result, formula, data.model, options);
  for (FitResult& group : result.groups) describe_model(group, formula, data.model, options);
  return result;
}

template <class Data>
FitResult fit_source(std::string_view formula, const Data& input, const FitOptions& options) {
  FitResult result;
  with_threads(options.solver.threads, [&] {
    const Stopwatch stopwatch;
    Formula parsed = parse_model(formula);
    std::vector<std::string> wanted = parsed.name_texts();
    wanted.insert(wanted.end(), {options.sigma, options.by});
    const auto source = open_source(input, wanted);
    if (const auto& heartbeat = options.solver.heartbeat) {
      source->on_progress = [&](double done) { heartbeat({Activity::Phase::reading, done}); };
    }
    const Dataset data = load_dataset(std::move(parsed), *source, options);
    const double read = stopwatch.seconds();
    result = fit_dataset(formula, data, options);
    result.seconds = {read, stopwatch.seconds() - read};
    if (options.solver.figure) result.figure = fit_figure(result, data, options.solver);
  });
  return result;
}

}  // namespace

FitResult fit(std::string_view model, const Columns& data, const FitOptions& options) {
  return fit_source(model, data, options);
}

FitResult fit(std::string_view model, const Files& data, const FitOptions& options) {
  return fit_source(model, data, options);
}

}  // namespace talweg
