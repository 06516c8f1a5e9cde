#include "talweg/fit.hpp"

#include <fmt/format.h>

#include "fit/fit_objective.hpp"
#include "fit/model.hpp"
#include "fit/sample.hpp"
#include "kernel/block_runner.hpp"
#include "solve/solve.hpp"
#include "support/names.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace talweg {
namespace {

/// On many rows, the early steps are taken on a sample, so that few passes read every row.
Vector approach_on_sample(const CompiledModel& model, const Rows& rows, const Vector& start,
                          const Setting& setting, Random random, Work& work) {
  const std::size_t count = std::max<std::size_t>(8192, 100 * model.size());
  if (rows.count < 8 * count || (model.is_linear() && model.is_least_squares())) return start;
  const RowSubset sample(rows, stratified_sample(rows.count, count, random));
  const FitRows data(model, sample.rows());
  FitObjective objective(model, data);
  const Run run = descend(objective, start, setting, {.steps = 200});
  work += run.work;
  return run.converged() ? to_vector(run.parameters) : start;
}

[[noreturn]] void refuse_start(Dataset& data, const Vector& start) {
  Model& model = data.model;
  const std::vector<double> values =
      evaluate_rows(model.graph, model.prediction, data.rows(), as_span(start));
  const auto bad =
      std::find_if(values.begin(), values.end(), [](double v) { return !std::isfinite(v); });
  const std::string point = describe_point(model.parameters, as_span(start));
  if (bad == values.end()) {
    throw InputError(fmt::format(
        "the loss or its slope is not finite at the start, {}; choose another --start", point));
  }
  throw InputError(fmt::format("{}: the model is {} at the start, {}; choose another --start",
                               data.table.place(bad - values.begin()),
                               std::isnan(*bad) ? "NaN" : "infinite", point));
}

FitResult fit_dataset(Dataset& data, const FitOptions& options) {
  Model& model = data.model;
  const LossTerms terms = loss_terms(model);
  const CompiledModel compiled(model.graph, terms, model.parameters.size());
  const FitRows rows(compiled, data.rows());
  FitObjective objective(compiled, rows);
  check_options(options.solver, objective.traits());

  const PartialStart given = NameIndex(model.parameters).arrange(options.start, "--start");
  const Box box = make_box(options.solver.bounds, model.parameters, given);
  Monitor monitor(options.solver.callback);
  const Setting setting{box, model.parameters, monitor};
  Random random(options.solver.seed);
  const Vector start = guess_start(objective, given, box, random.fork());

  Work work = objective.work();
  const Plan plan = plan_from(options.solver);
  const bool free_hand = plan.method == Method::automatic && !plan.steps && !plan.history &&
                         !options.solver.global && options.solver.compare.methods.empty();
  const Vector near =
      free_hand ? approach_on_sample(compiled, rows.rows, start, setting, random.fork(), work)
                : start;
  FitResult result{solve([&] { return std::make_unique<FitObjective>(compiled, rows); }, near,
                         setting, options.solver)};
  if (std::isnan(result.objective)) refuse_start(data, start);

  result.work += work;
  result.columns = model.columns;
  result.rows_used = static_cast<std::int64_t>(data.table.row_count);
  result.rows_skipped = static_cast<std::int64_t>(data.skipped.count);
  result.rss = 2 * result.objective * static_cast<double>(result.rows_used);
  return result;
}

template <class Data>
FitResult fit_source(std::string_view formula, const Data& input, const FitOptions& options) {
  FitResult result;
  with_threads(options.solver.threads, [&] {
    const Stopwatch stopwatch;
    Dataset data = load_dataset(formula, *open_source(input), options);
    const double read = stopwatch.seconds();
    result = fit_dataset(data, options);
    result.seconds = {read, stopwatch.seconds() - read};
  });
  result.formula = formula;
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
