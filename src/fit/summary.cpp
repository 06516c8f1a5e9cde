#include "fit/summary.hpp"

#include <numbers>

#include "fit/distributions.hpp"
#include "formula/expr.hpp"

namespace talweg {
namespace {

/// The weighted sum of squares about the weighted mean.
double total_squares(Graph& graph, const Model& model, const Joint& joint) {
  // Shifting by one of the values avoids cancellation when the mean is large.
  const RowSubset first = joint.groups()[0]->take(std::array<std::size_t, 1>{0});
  const Expr y = Expr{&graph, model.response} - first.rows().cell(0, graph[model.response].index);
  const Expr sigma{&graph, model.sigma.value_or(graph.constant(1))};
  const Expr weight = 1 / (sigma * sigma);
  const Vector sums = joint.sum_terms(graph, {weight.id, (weight * y).id, (weight * y * y).id});
  return sums(2) - sums(1) * sums(1) / sums(0);
}

/// -2 log(likelihood), from the summed loss.
double minus_twice_log_likelihood(Graph& graph, const Problem& problem, const Joint& joint,
                                  double summed_loss) {
  const Model& model = problem.model;
  const Expr y{&graph, model.response};
  if (problem.options.loss == Loss::logistic) return 2 * summed_loss;
  if (problem.options.loss == Loss::poisson) {
    const Expr saturated = y - apply(Op::chain, y, apply(Op::log, y)) + apply(Op::lgamma, y + 1);
    return 2 * (summed_loss + joint.sum_terms(graph, {saturated.id})(0));
  }
  const auto rows = static_cast<double>(joint.row_count());
  const double log_sigmas =
      model.sigma ? joint.sum_terms(graph, {graph.apply(Op::log, *model.sigma)})(0) : 0;
  const double constant = rows * std::log(2 * std::numbers::pi) + 2 * log_sigmas;
  if (problem.options.absolute_sigma) return constant + 2 * summed_loss;
  return constant + rows * (std::log(2 * summed_loss / rows) + 1);
}

/// For a response of proportions, the logistic loss of a perfect fit is not zero.
double least_possible_loss(Graph& graph, const Problem& problem, const Joint& joint) {
  if (problem.options.loss != Loss::logistic) return 0;
  const Expr y{&graph, problem.model.response};
  const Expr entropy =
      -apply(Op::chain, y, apply(Op::log, y)) - apply(Op::chain, 1 - y, apply(Op::log1p, -y));
  return joint.sum_terms(graph, {entropy.id})(0);
}

}  // namespace

void add_uncertainty(FitResult& result, const Uncertainty& uncertainty,
                     const std::vector<Index>& places) {
  const Vector errors = uncertainty.standard_errors(places);
  const Matrix root = uncertainty.root(places, Eigen::all);
  const Matrix directions = errors.cwiseInverse().asDiagonal() * root;
  const Matrix correlations = directions * directions.transpose();
  const double critical = critical_value(uncertainty.t_degrees);
  result.standard_errors = to_std(errors);
  for (Index i = 0; i < errors.size(); ++i) {
    const double value = result.parameters[i];
    result.intervals.push_back({value - critical * errors(i), value + critical * errors(i)});
    if (!uncertainty.profile.empty())
      result.profile_intervals.push_back(uncertainty.profile[places[i]]);
    if (uncertainty.undetermined[places[i]]) result.undetermined.push_back(result.names[i]);
    const auto known = errors.array() * (errors(i) > 0 ? 1 : 0) > 0;
    result.correlations.push_back(
        to_std(known.select(correlations.col(i).cwiseMax(-1).cwiseMin(1), kNaN)));
  }

  Curve curve{.group = result.group,
              .degrees_of_freedom = uncertainty.t_degrees,
              .scatter = uncertainty.scatter};
  if (std::isfinite(result.objective)) curve.parameters = result.parameters;
  // Only this group's share of a joint covariance is kept, in a square root of its own size.
  Matrix own = Matrix::Zero(root.rows(), root.rows());
  if (root.size() > 0) merge_factors(own, root.transpose());
  for (Index i = 0; root.size() > 0 && i < own.cols(); ++i)
    curve.covariance_root.push_back(to_std(own.col(i)));
  result.model.curves = {std::move(curve)};
}

void add_statistics(FitResult& result, const Problem& problem, const Joint& joint, const Vector& x,
                    Index rank) {
  const Loss loss = problem.options.loss;
  const auto rows = static_cast<double>(joint.row_count());
  result.rows_used = static_cast<std::int64_t>(joint.row_count());
  result.degrees_of_freedom = result.rows_used - rank;
  if (is_robust(loss) && problem.loss_scale > 0) result.loss_scale = problem.loss_scale;
  if (!std::isfinite(result.objective)) return;

  result.rss = 2 * rows * result.objective;
  if (!problem.compiled->is_least_squares() || problem.is_penalised()) {
    result.rss =
        2 * rows * joint.objective(problem.least_squares())->evaluate(x, Need::value).value;
    result.work += {.evaluations = 1};
  }
  Graph graph = problem.model.graph;
  if (!is_likelihood(loss)) {
    if (result.degrees_of_freedom > 0)
      result.reduced_chi_square = result.rss / static_cast<double>(result.degrees_of_freedom);
    const double total = total_squares(graph, problem.model, joint);
    if (total > 0) result.r_squared = 1 - result.rss / total;
  }
  if (is_robust(loss) || problem.is_penalised()) return;

  const double summed_loss = rows * result.objective;
  if (is_likelihood(loss))
    result.deviance = 2 * (summed_loss - least_possible_loss(graph, problem, joint));
  const bool estimates_scatter = loss == Loss::squared && !problem.options.absolute_sigma;
  const auto estimated = static_cast<double>(rank + (estimates_scatter ? 1 : 0));
  const double misfit = minus_twice_log_likelihood(graph, problem, joint, summed_loss);
  result.aic = misfit + 2 * estimated;
  result.bic = misfit + std::log(rows) * estimated;
}

void add_fixed_parameters(FitResult& result, const Model& model) {
  for (const auto& [name, fixed_value] : model.fixed) {
    const auto extend_run = [value = fixed_value](Run& run) {
      run.parameters.push_back(value);
      for (Iterate& iterate : run.history) iterate.parameters.push_back(value);
    };
    extend_run(result);
    for (Run& run : result.runs) extend_run(run);
    for (Minimum& minimum : result.minima) minimum.parameters.push_back(fixed_value);
    result.names.push_back(name);
    result.fixed.push_back(name);
    result.standard_errors.push_back(kNaN);
    result.intervals.push_back({kNaN, kNaN});
    if (!result.profile_intervals.empty()) result.profile_intervals.push_back({kNaN, kNaN});
    for (std::vector<double>& row : result.correlations) row.push_back(kNaN);
    result.correlations.emplace_back(result.names.size(), kNaN);
    for (Curve& curve : result.model.curves) {
      if (!curve.parameters.empty()) curve.parameters.push_back(fixed_value);
      if (!curve.covariance_root.empty())
        curve.covariance_root.emplace_back(curve.covariance_root[0].size());
    }
  }
}

}  // namespace talweg
