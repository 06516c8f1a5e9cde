#include "plot/shown_rows.hpp"

#include <algorithm>

#include "model/families.hpp"
#include "rows/sample.hpp"

namespace talweg {
namespace {

ShownRows rows_of_response(const Model& model, const FitResult& fit, const RowSet& rows,
                           std::size_t k) {
  constexpr std::size_t kMostPredictors = 8;  // Of more, as in y ~ ., no one is drawn against.
  Graph graph = model.graph;
  const std::span<const double> parameters =
      std::span(fit.parameters).first(model.parameters.size());
  const auto on_all = [&](NodeId node) {
    return rows.values(compile(graph, {&node, 1}, Program::Form::exact), parameters);
  };
  const std::vector<double> is_own = on_all(is_row_of(model, graph, k).id);
  const auto on_own = [&](NodeId node) {
    std::vector<double> values = on_all(node);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (is_own[i] != 0) values[kept++] = values[i];
    }
    values.resize(kept);
    return values;
  };

  const Response& response = model.responses[k];
  const std::optional<Location> center =
      center_of(response.distribution, {&graph, response.observed});
  ShownRows shown{&fit, k, on_own(center ? center->target.id : response.observed)};
  if (center && std::isfinite(fit.objective)) shown.fitted = on_own(center->curve.id);
  const bool has_sigma = response.distribution.family == Family::plain
                             ? !model.sigma_text.empty()
                             : form_of(graph, response.distribution) == LossForm::squares;
  if (model.sigma && has_sigma) shown.sigma = on_own(*model.sigma);
  for (std::size_t j = 0; j < model.predictors.size() && model.predictors.size() <= kMostPredictors;
       ++j)
    shown.predictors[model.predictors[j]] = on_own(graph.column(model.predictor_columns[j]));
  return shown;
}

}  // namespace

std::vector<ShownRows> rows_to_show(const Model& model, const FitResult& result,
                                    const std::vector<Group>& groups) {
  constexpr std::size_t kSampledCells = 400'000;
  constexpr std::size_t kLeastSample = 100;
  const auto all = results_with_rows(result, groups);
  const auto responses =
      static_cast<std::size_t>(std::ranges::count(model.responses, false, &Response::is_single));
  const std::size_t count = std::min(all.size(), std::max<std::size_t>(kMostPanels / responses, 1));
  const std::size_t each = std::max(kSampledCells / model.columns.size() / count, kLeastSample);
  Random random(0);
  std::vector<ShownRows> shown;
  for (const auto& [fit, rows] : std::span(all).first(count)) {
    std::optional<RowSubset> sample;
    if (rows->in_memory() == nullptr)
      sample = rows->take(sample_with_extremes(*rows, model.response_column(), each, random));
    const LocalRows sampled(sample ? sample->rows() : Rows());
    for (std::size_t k = 0; k < model.responses.size() && shown.size() < kMostPanels; ++k) {
      if (!model.responses[k].is_single)
        shown.push_back(rows_of_response(model, *fit, sample ? sampled : *rows, k));
    }
  }
  return shown;
}

}  // namespace talweg
