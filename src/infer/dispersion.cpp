#include "infer/dispersion.hpp"

namespace talweg {
namespace {

/// Huber's (1981, section 7.6) first correction, as statsmodels' RLM has it. psi is the loss's
/// slope.
Dispersion robust_dispersion(const Problem& problem, const Joint& joint, const Vector& x,
                             double rank) {
  Graph graph = problem.model.graph;
  const LossTerms terms =
      robust_terms(graph, problem.model, problem.robust().value(), problem.loss_scale);
  const Expr weight{&graph, terms.weight};
  const Expr psi = weight * Expr{&graph, terms.residual};
  const Expr psi_slope = weight * weight + Expr{&graph, terms.excess};
  const Vector sums =
      joint.sum_terms(graph, {(psi * psi).id, psi_slope.id, (psi_slope * psi_slope).id}, x);
  const auto rows = static_cast<double>(joint.row_count());
  const double mean_square = sums(0) / (rows - rank);
  const double mean_slope = sums(1) > 0 ? sums(1) / rows : kNaN;
  const double correction = 1 + rank / rows * (sums(2) / rows / (mean_slope * mean_slope) - 1);
  return {.variance = correction * correction * mean_square / (mean_slope * mean_slope),
          .deviance = mean_square / mean_slope,
          .degrees_of_freedom = rows - rank};
}

/// Pearson's statistic over its degrees of freedom (Wedderburn, 1974), as in R's quasibinomial.
/// Nothing if these rows are all 0 or 1, though those of other groups are not.
std::optional<Dispersion> quasi_dispersion(const Problem& problem, const Joint& joint,
                                           const Vector& x, double degrees) {
  const Model& model = problem.model;
  Graph graph = model.graph;
  const Expr residual{&graph, likelihood_terms(graph, model).residual};
  const Expr entropy = saturated_loss(graph, model, model.responses.front());
  const Vector sums = joint.sum_terms(graph, {(residual * residual).id, entropy.id}, x);
  if (sums(1) == 0) return std::nullopt;
  const double variance = degrees < 1 ? kNaN : sums(0) / degrees;
  return Dispersion{.variance = variance, .deviance = variance, .degrees_of_freedom = degrees};
}

}  // namespace

std::optional<Dispersion> common_dispersion(const Problem& problem, const Joint& joint,
                                            const Run& run, Index rank) {
  const auto rows = static_cast<double>(joint.row_count());
  const double degrees = rows - static_cast<double>(rank);
  if (problem.model.has_proportions)
    return quasi_dispersion(problem, joint, to_vector(run.parameters), degrees);
  if (!problem.model.has_common_scatter() && !problem.discounts_outliers()) return std::nullopt;
  if (degrees < 1) return Dispersion{.variance = kNaN};
  if (problem.discounts_outliers())
    return robust_dispersion(problem, joint, to_vector(run.parameters), static_cast<double>(rank));
  const double variance = 2 * rows * run.objective / degrees;
  return Dispersion{variance, variance, std::sqrt(variance), degrees};
}

}  // namespace talweg
