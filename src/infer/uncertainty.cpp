#include "infer/uncertainty.hpp"

#include <algorithm>

#include "infer/distributions.hpp"
#include "infer/profile.hpp"
#include "linalg/hessian_factor.hpp"
#include "model/families.hpp"
#include "support/parallel.hpp"

namespace talweg {
namespace {

/// A residual or an effect under this share of the data is rounding, with room for correlations.
constexpr double kRounding = 1000 * kEpsilon;

struct Dispersion {
  double variance = 1;  ///< Multiplies the inverse of J'J.
  double deviance = 1;  ///< Twice the summed loss rises by this much at one standard error.
  double scatter = kNaN;
  double t_degrees = 0;
  /// A variance by maximum likelihood is too small, as RSS/n is. Intervals make up for that.
  double bias = 1;
  bool is_profiled = false;  ///< The scatter is among the parameters that a profile refits.
};

/// Of the mean loss, at the ends of an interval.
double profile_rise(const Dispersion& dispersion, double rows) {
  const double t = critical_value(dispersion.t_degrees);
  // Either is exact for a linear model with normal noise.
  if (dispersion.is_profiled) return std::log1p(t * t / dispersion.t_degrees) / 2;
  return t * t * dispersion.deviance * dispersion.bias / (2 * rows);
}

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
          .t_degrees = rows - rank};
}

/// Pearson's statistic over its degrees of freedom (Wedderburn, 1974), as in R's quasibinomial.
Dispersion quasi_dispersion(const Problem& problem, const Joint& joint, const Vector& x,
                            double degrees) {
  Graph graph = problem.model.graph;
  const Expr residual{&graph, likelihood_terms(graph, problem.model).residual};
  const double variance = joint.sum_terms(graph, {(residual * residual).id}, x)(0) / degrees;
  return {.variance = variance, .deviance = variance, .t_degrees = degrees};
}

/// The errors are those of the likelihood itself.
Dispersion dispersion_of_likelihood(const Model& model, double rows, double rank) {
  const bool has_scale = std::ranges::any_of(model.responses, [&](const Response& response) {
    return has_fitted_scale(model.graph, response.distribution);
  });
  if (!has_scale && model.scatter_count() == 0)
    return {.scatter = model.form == LossForm::squares ? 1 : kNaN};
  const double degrees = std::max(rows - rank + (has_scale ? 1 : 0), 1.0);
  return {.t_degrees = degrees, .bias = rows / degrees, .is_profiled = has_scale};
}

/// Its variance is NaN if the data leave none to estimate.
Dispersion dispersion_at(const Problem& problem, const Joint& joint, const Run& run, double rank) {
  const Model& model = problem.model;
  const auto rows = static_cast<double>(joint.row_count());
  const bool is_from_residuals =
      model.has_common_scatter() || model.has_proportions || problem.discounts_outliers();
  if (!is_from_residuals) return dispersion_of_likelihood(model, rows, rank);
  if (rows - rank < 1) return {.variance = kNaN};
  if (model.has_proportions)
    return quasi_dispersion(problem, joint, to_vector(run.parameters), rows - rank);
  if (problem.discounts_outliers())
    return robust_dispersion(problem, joint, to_vector(run.parameters), rank);
  const double variance = 2 * rows * run.objective / (rows - rank);
  return {variance, variance, std::sqrt(variance), rows - rank};
}

/// With the factor R, where R'R = J'J / rows. A robust loss has the J of least squares.
Point point_with_factor(const Problem& problem, const Joint& joint, const Vector& x, Work& work) {
  const auto objective =
      joint.objective(problem.discounts_outliers() ? *problem.squares : *problem.compiled);
  Point point = objective->evaluate(x, Need::factor);
  work += objective->work();
  return point;
}

/// The curvature of a parameter that cancels, as a factor of a whole density does, is rounding
/// error. Such a one leaves the loss level over what would be its standard error.
bool cancels_from_loss(Residuals& loss, const Point& point, Index i, double root_curvature) {
  constexpr double kBarelyShows = 1e4;
  if (std::pow(root_curvature * point.x(i), 2) > kBarelyShows * point.noise ||
      !(root_curvature > 0))
    return false;
  Vector moved = point.x;
  moved(i) += std::copysign(1 / (root_curvature * std::sqrt(loss.row_count())), moved(i));
  const Point there = loss.evaluate(moved, Need::value);
  return std::abs(there.value - point.value) <= kWellAboveNoise * resolution(point, there);
}

/// The root of the observed information. Along a kink, as of abs(y - m), that is zero, and the
/// outer product of the rows' gradients takes its place.
Curvature information_factor(const Problem& problem, const Joint& joint, const Vector& x,
                             std::vector<Index> free, Work& work) {
  const auto loss = joint.objective(*problem.compiled);
  const Point point = loss->evaluate(x, Need::hessian);
  const Vector roots = point.hessian.root_diagonal();
  const bool is_piecewise_linear =
      problem.compiled->may_have_kinks() && (roots(free).array() == 0).any();
  std::erase_if(free, [&](Index i) { return cancels_from_loss(*loss, point, i, roots(i)); });
  Curvature factor = is_piecewise_linear ? loss->evaluate(x, Need::factor).factor
                                         : factor_of_hessian(point.hessian, free);
  work += loss->work();
  return factor;
}

std::shared_ptr<const Curvature> factor_at(const Problem& problem, const Joint& joint,
                                           const Run& run, const std::vector<Index>& free,
                                           Work& work) {
  if (problem.model.is_general())
    return std::make_shared<const Curvature>(
        information_factor(problem, joint, to_vector(run.parameters), free, work));
  if (run.factor && !problem.discounts_outliers()) return run.factor;
  return std::make_shared<const Curvature>(
      point_with_factor(problem, joint, to_vector(run.parameters), work).factor);
}

/// In an exact fit, an amplitude of zero comes out as rounding error, and so do the columns of the
/// parameters that it multiplies. Those are the columns that vanish once it is truly zero.
Curvature without_rounded_columns(const Problem& problem, const Joint& joint, const Vector& x,
                                  Curvature factor, Work& work) {
  const Vector effects = factor.root_diagonal().cwiseProduct(x.cwiseAbs());
  const double least = kRounding * joint.parts().front().magnitude;
  for (Index i = 0; i < x.size(); ++i) {
    if (!(effects(i) <= least) || x(i) == 0) continue;
    Vector zeroed = x;
    zeroed(i) = 0;
    const auto objective = joint.objective(*problem.squares);
    const Point point = objective->evaluate(zeroed, Need::factor);
    work += objective->work();
    if (!point.usable() || std::sqrt(point.value) > least) continue;
    for (Index j = 0; j < x.size(); ++j) {
      if (j != i && effects(j) <= least && !point.factor.responds_to(j)) factor.clear_column(j);
    }
  }
  return factor;
}

/// A model such as (exp(-a*x) - exp(-b*x))/(b - a) is 0/0 where two parameters meet, and beside
/// that its slopes are rounding error. They are then taken with the two a little apart.
std::shared_ptr<const Curvature> factor_beside_meeting(const Problem& problem, const Joint& joint,
                                                       Vector x, const Curvature& factor,
                                                       Work& work) {
  constexpr double kMeeting = 1e-5;  // Slopes lose twice the digits that the two have in common.
  constexpr double kApart = 1e-4;
  constexpr double kUnsteady = 0.01;  // A sound slope changes by about kApart.
  for (Index i = 1; i < std::min(x.size(), kFewUnknowns); ++i) {
    if (!((x.head(i).array() - x(i)).abs() < kMeeting * std::abs(x(i))).any()) continue;
    const double found = x(i);
    x(i) *= 1 + kApart;
    Point apart = point_with_factor(problem, joint, joint.box().project(x), work);
    if (!apart.usable()) return nullptr;
    const Eigen::ArrayXd sound = apart.factor.root_diagonal();
    const bool is_unsteady =
        ((factor.root_diagonal().array() - sound).abs() > kUnsteady * sound).any();
    if (is_unsteady) return std::make_shared<const Curvature>(std::move(apart.factor));
    x(i) = found;
  }
  return nullptr;
}

/// Two terms that have merged, such as equal rates, leave J singular but for the last digits. A
/// parameter of theirs has an error far beyond its value, nearly all of it from correlation.
bool is_in_merged_terms(double value, double error, double inflation) {
  constexpr double kLeastInflation = 1e5;  // NIST's Bennett5, which is determined, has 2.5e4.
  constexpr double kLeastRelativeError = 1e3;
  return inflation > kLeastInflation && error > kLeastRelativeError * std::abs(value);
}

void add_profiles(Uncertainty& result, const Profile& profile) {
  const Joint& joint = profile.joint;
  std::vector<Work> spent(profiles_only_shared(joint) ? joint.shared().size()
                                                      : result.profile.size());
  parallel_for(spent.size(), [&](std::size_t k) {
    const auto i = static_cast<Index>(k);
    const double error = result.standard_errors(i);
    if (!(error > 0) || profile.problem.monitor.stopped()) return;
    result.profile[k] =
        profile.interval(i, result.critical / error * result.root.column(i), spent[k]);
  });
  for (const Work& work : spent) result.work += work;
}

}  // namespace

Matrix Uncertainty::covariance(const std::vector<Index>& places) const {
  const Index size = std::ssize(places);
  if (root.empty()) return Matrix::Constant(size, size, kNaN);
  Matrix rows = root.rows(places);
  for (Index k = 0; k < size; ++k) {
    if (std::isnan(standard_errors(places[k]))) rows.row(k).setConstant(kNaN);
  }
  return rows * rows.transpose();
}

Uncertainty no_uncertainty(const Problem& problem, Index size) {
  return {.standard_errors = Vector::Constant(size, kNaN),
          .undetermined = std::vector<bool>(size),
          .profile = std::vector<Interval>(problem.options.profile ? size : 0, {kNaN, kNaN}),
          .rank = size};
}

Uncertainty assess_uncertainty(const Problem& problem, const Joint& joint, const Run& run) {
  const Vector x = to_vector(run.parameters);
  Uncertainty result = no_uncertainty(problem, x.size());
  if (problem.model.needs_scales()) {
    for (const Response& response : problem.model.responses)
      result.scatters.push_back(response.distribution.family == Family::plain ? response.scale
                                                                              : kNaN);
  }
  if (!run.converged() || problem.is_penalised()) return result;

  const std::vector<Index> free =
      (problem.options.errors_on_bounds ? Box{} : joint.box()).untouched(x);
  auto factor = factor_at(problem, joint, run, free, result.work);
  const bool has_jacobian = !problem.model.is_general();
  if (has_jacobian && !problem.compiled->is_linear() && !problem.model.function) {
    if (auto sound = factor_beside_meeting(problem, joint, x, *factor, result.work)) factor = sound;
  }
  const bool is_exact = std::sqrt(run.objective) <= kRounding * joint.parts().front().magnitude;
  if (has_jacobian && is_exact && joint.is_plain() && !problem.compiled->is_linear()) {
    factor = std::make_shared<const Curvature>(
        without_rounded_columns(problem, joint, x, *factor, result.work));
  }
  if (!factor->is_finite() && !factor->root_diagonal()(free).allFinite()) return result;
  const bool is_estimated = problem.model.slope_source() == SlopeSource::differences;
  Inverse inverse = invert(*factor, free, is_estimated ? kEstimatedResolution : kExactResolution);
  result.rank = inverse.rank;
  result.undetermined = std::move(inverse.undetermined);
  result.null_directions = std::move(inverse.null_directions);

  const Dispersion dispersion =
      dispersion_at(problem, joint, run, static_cast<double>(result.rank));
  if (std::isnan(dispersion.variance)) return result;
  const auto rows = static_cast<double>(joint.row_count());
  result.t_degrees = dispersion.t_degrees;
  result.critical = critical_value(dispersion.t_degrees) * std::sqrt(dispersion.bias);
  result.scatter = dispersion.scatter;
  result.root = std::move(inverse.root *= std::sqrt(dispersion.variance / rows));
  for (const Index i : free) {
    const double error = result.root.row_length(i);
    if (!problem.compiled->is_linear() && is_in_merged_terms(x(i), error, inverse.inflation(i)))
      result.undetermined[i] = true;
    if (!result.undetermined[i]) result.standard_errors(i) = error;
  }

  if (problem.options.profile) {
    result.profile_rise = profile_rise(dispersion, rows);
    add_profiles(result, {problem, joint, x, run.objective, result.profile_rise});
  }
  return result;
}

}  // namespace talweg
