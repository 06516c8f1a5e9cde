#include "fit/separation.hpp"

namespace talweg {
namespace {

/// The combinations of parameters that the rows respond to, with each column in the given units.
Index rank_of(const Matrix& factor, const Vector& units) {
  return (factor_spectrum(factor * units.asDiagonal()).values.array() > 1e-14).count();
}

/// Whether some combination of parameters acts only on rows that are not among the `doubtful`.
bool rests_on_certain_rows(const Problem& problem, const Rows& rows,
                           const std::vector<std::size_t>& doubtful, const Vector& x) {
  if (doubtful.empty()) return true;
  Graph graph = problem.model.graph;
  const auto linked = linked_predictor(graph, problem.model.prediction, problem.options.loss);
  const NodeId predictor = linked.value_or(problem.model.prediction);
  const LossTerms terms{.predictor = predictor,
                        .weight = graph.constant(1),
                        .residual = predictor,
                        .excess = graph.constant(0),
                        .magnitude = problem.model.response};
  const CompiledModel model(std::move(graph), terms, std::vector<bool>(problem.size(), true));
  const auto factor_on = [&](const Rows& some) {
    CompiledModel::Caller caller;
    return model.sum(some, x, CompiledModel::Order::first, SumRequest::Square::factor, caller)
        .square;
  };

  const Matrix all = factor_on(rows);
  const Vector norms = column_norms(all);
  const Vector units = (norms.array() > 1e-300).select(norms.cwiseInverse(), 0);
  // Without a link, the certain rows have no slope left to count.
  const Index full_rank = linked ? rank_of(all, units) : x.size();
  return rank_of(factor_on(RowSubset(rows, doubtful).rows()), units) < full_rank;
}

}  // namespace

void report_separation(const Problem& problem, const Rows& rows, Result& result) {
  const bool limited = problem.is_penalised() || !result.at_bound.empty();
  const bool cut_short = result.status == Status::interrupted ||
                         result.status == Status::diverged || !std::isfinite(result.objective);
  if (!is_likelihood(problem.options.loss) || limited || cut_short) return;

  const Vector x = to_vector(result.parameters);
  const std::vector<double> residuals = problem.residuals(rows, x);
  const std::span<const double> y = rows.column(problem.model.graph[problem.model.response].index);
  const bool logistic = problem.options.loss == Loss::logistic;
  const auto is_certain = [&](std::size_t row) {
    return std::abs(residuals[row]) < 1e-8 && (y[row] == 0 || (logistic && y[row] == 1));
  };
  std::vector<std::size_t> doubtful;
  doubtful.reserve(rows.count);
  for (std::size_t row = 0; row < rows.count; ++row) {
    if (!is_certain(row)) doubtful.push_back(row);
  }
  if (doubtful.size() == rows.count || !rests_on_certain_rows(problem, rows, doubtful, x)) return;

  result.status = Status::unbounded;
  if (logistic) {
    result.message =
        doubtful.empty() ? "the classes are separable" : "the classes are separable in part";
    result.message += ": a steeper curve always fits better";
  } else {
    result.message =
        "the model can set some rows apart whose counts are all zero: a lower mean for them always "
        "fits better";
  }
  result.message += ", so no finite parameters are best; add --l2, --bounds or more data";
}

}  // namespace talweg
