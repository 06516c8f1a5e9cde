#include "fit/residuals.hpp"

#include "model/loss.hpp"
#include "support/diagnostics.hpp"

namespace talweg {
namespace {

Program program_for(const Model& model, NodeId node) {
  Graph graph = model.graph;
  return compile(graph, {&node, 1}, Program::Form::exact);
}

/// Without the fixed ones, which come last.
std::span<const double> free_parameters(const Model& model, const FitResult& fit) {
  return std::span(fit.parameters).first(model.parameters.size());
}

}  // namespace

std::vector<double> fitted_values(const Model& model, const FitResult& fit, const RowSet& rows) {
  if (!std::isfinite(fit.objective)) return {};
  return rows.values(program_for(model, model.prediction), free_parameters(model, fit));
}

void fill_residuals(FitResult& result, const Dataset& data, const std::vector<Group>& groups) {
  const Model& model = data.model;
  const Program prediction = program_for(model, model.prediction);
  const Program response = program_for(model, model.response);
  const Program number = program_for(model, *data.row_number);
  result.fitted.assign(data.total_rows + data.skipped.count, kNaN);
  result.residuals = result.fitted;
  for (const auto& [fit, rows] : results_with_rows(result, groups)) {
    if (!std::isfinite(fit->objective)) continue;
    const std::vector<double> fitted = rows->values(prediction, free_parameters(model, *fit));
    const std::vector<double> observed = rows->values(response, {});
    const std::vector<double> numbers = rows->values(number, {});
    for (std::size_t i = 0; i < fitted.size(); ++i) {
      const auto row = static_cast<std::size_t>(numbers[i]);
      result.fitted[row] = fitted[i];
      result.residuals[row] = observed[i] - fitted[i];
    }
  }
}

void refuse_other_data(const FitResult& result, const Dataset& data,
                       const std::vector<Group>& groups) {
  // The root of the RSS is the same but for rounding: in single precision at worst, or, for an
  // exact fit, of terms that are far larger than the response.
  constexpr double kShareOfResiduals = 1e-4;
  constexpr double kShareOfResponse = 1e-8;
  const Model& model = data.model;
  Graph graph = model.graph;
  const LossTerms terms = loss_terms(graph, model, Loss::squared);
  const Program residual = compile(graph, {&terms.residual, 1}, Program::Form::exact);
  const Program response = compile(graph, {&terms.magnitude, 1}, Program::Form::exact);
  const auto is_unchanged = [&](const auto& pair) {
    const auto& [fit, rows] = pair;
    if (fit->rows_used != static_cast<std::int64_t>(rows->count()) ||
        fit->parameters.size() != model.parameters.size() + model.fixed.size())
      return false;
    if (!std::isfinite(fit->rss)) return true;
    const double length = std::sqrt(rows->sum(residual, free_parameters(model, *fit), {}).squares);
    return std::abs(length - std::sqrt(fit->rss)) <=
           kShareOfResiduals * std::sqrt(fit->rss) +
               kShareOfResponse * std::sqrt(rows->sum(response, {}, {}).squares);
  };
  const auto pairs = results_with_rows(result, groups);
  refuse_if(
      pairs.size() < result.groups.size() || !std::all_of(pairs.begin(), pairs.end(), is_unchanged),
      "the data, the model or the options have changed since the fit, or its options were not "
      "given");
}

}  // namespace talweg
