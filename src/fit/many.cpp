#include "talweg/many.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fit/single_fit.hpp"
#include "support/names.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

/// The model and its predictors are prepared once, beside a stand-in for the response.
Dataset load_predictors(std::string_view model, Columns columns, const ManySeries& series,
                        std::span<const double> stand_in, FitOptions options) {
  for (const auto& entry : series.starts) options.start[entry.first] = 0;
  Formula formula = parse_model(model);
  if (formula.graph[*formula.response].op != Op::parameter ||
      formula.names[0].text != series.name) {
    throw InputError(
        fmt::format("the response, left of '~', must be just {}", quoted_text(series.name)));
  }
  columns.push_back({series.name, stand_in});
  Dataset data = load_dataset(std::move(formula), *open_source(columns, {}), options);
  if (data.skipped.count > 0)
    throw InputError(fmt::format("a predictor has no value at {}", data.skipped.first_places[0]));
  return data;
}

void fit_series(const Problem& problem, Rows rows, std::size_t index, ManyFits& fits) {
  const Loss loss = problem.options.loss;
  const std::span<const double> y = rows.column(problem.model.graph[problem.model.response].index);
  const auto is_invalid = [loss](double value) {
    return std::isinf(value) || (is_likelihood(loss) && value < 0) ||
           (loss == Loss::logistic && value > 1);
  };
  if (std::any_of(y.begin(), y.end(), is_invalid)) return;
  std::optional<RowSubset> complete;
  if (std::any_of(y.begin(), y.end(), [](double value) { return std::isnan(value); })) {
    std::vector<std::size_t> kept;
    for (std::size_t row = 0; row < y.size(); ++row) {
      if (!std::isnan(y[row])) kept.push_back(row);
    }
    rows = complete.emplace(rows, kept).rows();
  }
  if (rows.count < problem.size()) return;

  const LocalRows series(std::move(rows));
  const Estimate found = estimate_with_errors(problem, series);
  fits.statuses[index] = found.result.status;
  if (!std::isfinite(found.result.objective)) return;
  const auto first = static_cast<std::ptrdiff_t>(index * problem.size());
  std::copy(found.result.parameters.begin(), found.result.parameters.end(),
            fits.parameters.begin() + first);
  std::copy(found.uncertainty.standard_errors.begin(), found.uncertainty.standard_errors.end(),
            fits.standard_errors.begin() + first);
  const bool plain = problem.options.loss == Loss::squared && !problem.is_penalised();
  fits.rss[index] = plain ? 2 * static_cast<double>(series.count()) * found.result.objective
                          : series.sum(problem.residual(), found.result.parameters, {}).squares;
}

}  // namespace

ManyFits fit_many(std::string_view model, const Columns& predictors, const ManySeries& series,
                  const FitOptions& options) {
  const std::size_t length = predictors.empty() ? 0 : predictors[0].values.size();
  if (length == 0 || series.values.size() % length != 0)
    throw InputError("each series must be as long as the predictors");
  if (!options.by.empty())
    throw InputError("each series is a group already, so --by does not apply");
  const std::size_t count = series.values.size() / length;
  const std::vector<double> stand_in(length, 1);
  const Dataset data = load_predictors(model, predictors, series, stand_in, options);
  // Threads would queue for a heartbeat after every step of such short runs.
  constexpr std::int64_t kUsualSteps = 20;
  Monitor monitor(options.solver, kUsualSteps);
  Problem common(data.model, options, monitor);
  common.one_of_many = true;
  std::vector<std::pair<std::size_t, std::span<const double>>> starts;
  for (const auto& [name, values] : series.starts) {
    if (values.size() != count)
      throw InputError(fmt::format("there are {} starts for {}, but {} series", values.size(),
                                   quoted_text(name), count));
    starts.emplace_back(NameIndex(data.model.parameters).at(name, "--start"), values);
  }

  const std::vector<double> unknown(count * common.size(), kNaN);
  ManyFits fits{data.model.parameters, unknown, unknown, std::vector(count, kNaN),
                std::vector(count, Status::stalled)};
  const Rows shared_rows = rows_of(data.table);
  const std::size_t response = data.model.graph[data.model.response].index;
  const std::size_t batch = std::max<std::size_t>(1, std::min(count / 64, 8192 / length));
  with_threads(options.solver.threads, [&] {
    parallel_for((count + batch - 1) / batch, [&](std::size_t task) {
      Problem own = common;
      monitor.between_runs();
      for (std::size_t i = task * batch; i < std::min(count, (task + 1) * batch); ++i) {
        if (monitor.stopped()) {
          fits.statuses[i] = Status::interrupted;
          continue;
        }
        for (const auto& [parameter, values] : starts)
          own.given[parameter] = std::isfinite(values[i]) ? values[i] : common.given[parameter];
        Rows rows = shared_rows;
        rows.columns[response] = &series.values[i * length];
        fit_series(own, std::move(rows), i, fits);
      }
    });
  });
  return fits;
}

}  // namespace talweg
