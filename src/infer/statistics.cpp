#include "infer/statistics.hpp"

#include <numbers>

namespace talweg {
namespace {

// The places of the sums.
constexpr Index kWeight = 0;
constexpr Index kShifted = 1;
constexpr Index kShiftedSquare = 2;
constexpr Index kLogSigma = 3;
constexpr Index kSaturated = 4;
constexpr Index kOmitted = 5;
constexpr Index kTermCount = 6;

/// Its one parameter is subtracted from the response.
Program compile_response_terms(const Problem& problem) {
  Graph graph = problem.model.graph;
  const Expr y{&graph, problem.model.response};
  const Expr shifted = y - Expr{&graph, graph.parameter(0)};
  const Expr sigma{&graph, problem.model.sigma.value_or(graph.constant(1))};
  const Expr weight = 1 / (sigma * sigma);
  // The kernel takes one more output, in the place of a residual.
  std::vector<NodeId> terms(kTermCount + 1, graph.constant(0));
  terms[kWeight] = weight.id;
  terms[kShifted] = (weight * shifted).id;
  terms[kShiftedSquare] = (weight * shifted * shifted).id;
  terms[kLogSigma] = apply(Op::log, sigma).id;
  if (const std::optional<Likelihood>& likelihood = problem.loss().likelihood) {
    terms[kSaturated] = likelihood->saturated_loss(y).id;
    terms[kOmitted] = likelihood->omitted_term(y).id;
  }
  return compile(graph, terms, Program::Form::exact);
}

double minus_twice_log_likelihood(const Problem& problem, const ResponseSums& response,
                                  double summed_loss) {
  if (problem.loss().is_likelihood()) return 2 * (summed_loss + response.omitted_terms);
  const auto rows = static_cast<double>(response.rows);
  const double constant = rows * std::log(2 * std::numbers::pi) + 2 * response.log_sigmas;
  if (problem.options.absolute_sigma) return constant + 2 * summed_loss;
  return constant + rows * (std::log(2 * summed_loss / rows) + 1);
}

}  // namespace

// The pairwise update of Chan, Golub and LeVeque (1979).
void ResponseSums::merge(const ResponseSums& other) {
  const double gap = other.mean - mean;
  const double share = other.weight / (weight + other.weight);
  squares += other.squares + gap * gap * weight * share;
  mean += gap * share;
  weight += other.weight;
  rows += other.rows;
  log_sigmas += other.log_sigmas;
  saturated_loss += other.saturated_loss;
  omitted_terms += other.omitted_terms;
}

ResponseProgram::ResponseProgram(const Problem& problem)
    : response_column_(problem.model.response_column()),
      program_(compile_response_terms(problem)) {}

ResponseSums ResponseProgram::sum(const RowSet& rows) const {
  // Shifting by one of the values avoids cancellation when the mean is large.
  const double shift = rows.take(std::array<std::size_t, 1>{0}).rows().cell(0, response_column_);
  const Vector sums = rows.sum(program_, {&shift, 1}, {kTermCount}).plain;
  return {.rows = rows.count(),
          .weight = sums(kWeight),
          .mean = shift + sums(kShifted) / sums(kWeight),
          .squares = sums(kShiftedSquare) - sums(kShifted) * sums(kShifted) / sums(kWeight),
          .log_sigmas = sums(kLogSigma),
          .saturated_loss = sums(kSaturated),
          .omitted_terms = sums(kOmitted)};
}

double residual_squares(const Problem& problem, const RowSet& rows, Run& run) {
  if (!std::isfinite(run.objective)) return kNaN;
  if (problem.compiled->is_least_squares() && !problem.is_penalised())
    return 2 * static_cast<double>(rows.count()) * run.objective;
  run.work += {.evaluations = 1};
  return rows.sum(problem.residual(), run.parameters, {}).squares;
}

void add_statistics(FitResult& result, const Problem& problem, const ResponseSums& response,
                    Index rank) {
  const LossFunction& loss = problem.loss();
  result.rows_used = static_cast<std::int64_t>(response.rows);
  result.degrees_of_freedom = result.rows_used - rank;
  if (problem.discounts_outliers()) result.loss_scale = problem.loss_scale;
  if (!std::isfinite(result.objective)) return;

  if (!loss.is_likelihood()) {
    if (result.degrees_of_freedom > 0)
      result.reduced_chi_square = result.rss / static_cast<double>(result.degrees_of_freedom);
    if (response.squares > 0) result.r_squared = 1 - result.rss / response.squares;
  }
  if (loss.is_robust() || problem.is_penalised()) return;

  const auto rows = static_cast<double>(response.rows);
  const double summed_loss = rows * result.objective;
  if (loss.is_likelihood()) result.deviance = 2 * (summed_loss - response.saturated_loss);
  const bool estimates_scatter = !loss.is_likelihood() && !problem.options.absolute_sigma;
  const auto estimated = static_cast<double>(rank + (estimates_scatter ? 1 : 0));
  const double misfit = minus_twice_log_likelihood(problem, response, summed_loss);
  result.aic = misfit + 2 * estimated;
  result.bic = misfit + std::log(rows) * estimated;
}

}  // namespace talweg
