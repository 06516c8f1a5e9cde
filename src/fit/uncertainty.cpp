#include "fit/uncertainty.hpp"

#include <algorithm>

#include "fit/distributions.hpp"
#include "fit/profile.hpp"
#include "formula/expr.hpp"
#include "solve/covariance.hpp"
#include "support/parallel.hpp"

namespace talweg {
namespace {

struct Dispersion {
  double variance = 1;  ///< Multiplies the inverse of J'J.
  double deviance = 1;  ///< Twice the summed loss rises by this much at one standard error.
  double scatter = kNaN;
};

/// Huber's (1981, section 7.6) first correction, as statsmodels' RLM has it.
Dispersion robust_dispersion(const Problem& problem, const Joint& joint, const Vector& x,
                             Index rank) {
  Graph graph = problem.model.graph;
  const Expr r{&graph, loss_terms(graph, problem.model, Loss::squared).residual};
  const Expr scale = constant_like(r, problem.loss_scale);
  const Expr z = (r / scale) * (r / scale);
  const bool huber = problem.options.loss == Loss::huber;
  const Expr pull = huber ? apply(Op::min, apply(Op::abs, r), scale) : r / (1 + z);
  const Expr bend =
      huber ? apply(Op::less_equal, z, constant_like(z, 1)) : (1 - z) / ((1 + z) * (1 + z));
  const Vector sums = joint.sum_terms(graph, {(pull * pull).id, bend.id, (bend * bend).id}, x);
  const double pull_squares = sums(0);
  const double bends = sums(1);
  const double bend_squares = sums(2);
  const auto rows = static_cast<double>(joint.row_count());
  const double mean_bend = bends > 0 ? bends / rows : kNaN;
  const double correction =
      1 + static_cast<double>(rank) / rows * (bend_squares / rows / (mean_bend * mean_bend) - 1);
  const double mean_square = pull_squares / (rows - static_cast<double>(rank));
  const double variance = correction * correction * mean_square / (mean_bend * mean_bend);
  return {variance, mean_square / mean_bend};
}

}  // namespace

Uncertainty assess_uncertainty(const Problem& problem, const Joint& joint, const Run& run) {
  const Vector x = to_vector(run.parameters);
  Uncertainty result{.root = Matrix(x.size(), 0),
                     .standard_errors = Vector::Constant(x.size(), kNaN),
                     .undetermined = std::vector<bool>(x.size()),
                     .rank = x.size()};
  if (!run.converged() || problem.is_penalised()) return result;

  const Loss loss = problem.options.loss;
  const bool robust = is_robust(loss) && problem.loss_scale > 0;
  Matrix factor =
      Eigen::Map<const Matrix>(run.factor.data(), std::ssize(run.factor) / x.size(), x.size());
  if (robust || factor.size() == 0) {
    const auto objective = joint.objective(robust ? problem.least_squares() : *problem.compiled);
    factor = objective->evaluate(x, Need::factor).factor;
    result.work += objective->work();
  }
  const std::vector<Index> free = joint.box().untouched(x);
  const auto is_finite = [&](Index i) { return factor.col(i).allFinite(); };
  if (!std::all_of(free.begin(), free.end(), is_finite)) return result;
  const auto rows = static_cast<double>(joint.row_count());
  factor *= std::sqrt(rows);
  InverseInformation inverse = invert_information(factor, free, kExactResolution);
  result.rank = inverse.root.cols();
  result.undetermined = std::move(inverse.undetermined);

  const double spare_rows = rows - static_cast<double>(result.rank);
  Dispersion dispersion{.scatter = is_likelihood(loss) ? kNaN : 1};
  if (robust || !(is_likelihood(loss) || problem.options.absolute_sigma)) {
    if (spare_rows < 1) return result;
    const double variance = 2 * rows * run.objective / spare_rows;
    dispersion = robust ? robust_dispersion(problem, joint, x, result.rank)
                        : Dispersion{variance, variance, std::sqrt(variance)};
    result.t_degrees = spare_rows;
  }
  if (std::isnan(dispersion.variance)) return result;
  result.scatter = dispersion.scatter;
  result.root = std::move(inverse.root *= std::sqrt(dispersion.variance));
  for (const Index i : free) {
    const double error = length_of(result.root.row(i));
    // Two terms that have merged, such as equal rates, leave J singular but for the last digits.
    const bool merged = !problem.compiled->is_linear() && inverse.inflation(i) > 1e5 &&
                        error > 1e3 * std::abs(x(i));
    if (merged) result.undetermined[i] = true;
    if (!result.undetermined[i]) result.standard_errors(i) = error;
  }

  if (problem.options.profile) {
    const double critical = critical_value(result.t_degrees);
    const Profile profile{problem, joint, x, run.objective,
                          critical * critical * dispersion.deviance / (2 * rows)};
    result.profile.resize(x.size(), {kNaN, kNaN});
    std::vector<Work> spent(x.size());
    parallel_for(spent.size(), [&](std::size_t k) {
      const auto i = static_cast<Index>(k);
      if (!(result.standard_errors(i) > 0) || problem.monitor.stopped()) return;
      const Vector trace =
          result.root * (result.root.row(i).transpose() / result.standard_errors(i));
      result.profile[k] = profile.interval(i, critical * trace, spent[k]);
    });
    for (const Work& work : spent) result.work += work;
  }
  return result;
}

}  // namespace talweg
