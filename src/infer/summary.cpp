#include "infer/summary.hpp"

#include "model/indexing.hpp"
#include "support/names.hpp"

namespace talweg {
namespace {

std::vector<std::vector<double>> nested(const Matrix& matrix) {
  std::vector<std::vector<double>> rows;
  rows.reserve(matrix.rows());
  for (const auto& row : matrix.rowwise()) rows.emplace_back(row.begin(), row.end());
  return rows;
}

/// From the root, since the covariance of tiny parameters may underflow.
Matrix correlations_from(const Matrix& root, const Vector& errors) {
  const Vector scales = (errors.array() > 0).select(errors.cwiseInverse(), kNaN);
  const Matrix directions = scales.asDiagonal() * root;
  const Matrix products = directions * directions.transpose();
  return products.array().isNaN().select(products, products.cwiseMax(-1).cwiseMin(1));
}

/// A square root of the same product, however many columns this one has.
Matrix square_root_like(const Matrix& root) {
  if (root.rows() == root.cols()) return root;
  Matrix triangle = Matrix::Zero(root.rows(), root.rows());
  merge_factors(triangle, root.transpose());
  return triangle.transpose();
}

void append_unknown(std::vector<std::vector<double>>& matrix) {
  if (matrix.empty()) return;
  for (std::vector<double>& row : matrix) row.push_back(kNaN);
  matrix.emplace_back(matrix.size() + 1, kNaN);
}

void append_value(Run& run, double value) {
  run.parameters.push_back(value);
  for (Iterate& iterate : run.history) {
    if (!iterate.parameters.empty()) iterate.parameters.push_back(value);
    if (!iterate.gradient.empty()) iterate.gradient.push_back(kNaN);
  }
}

}  // namespace

void add_uncertainty(FitResult& result, const Uncertainty& uncertainty,
                     const std::vector<Index>& places) {
  const Vector errors = uncertainty.standard_errors(places);
  result.standard_errors = to_std(errors);
  result.dispersion = uncertainty.dispersion;
  const Bootstrap& bootstrap = uncertainty.bootstrap;
  result.bootstrap_fits = bootstrap.estimates.cols();
  result.intervals.reserve(places.size());
  double critical = kNaN;
  for (Index i = 0; i < errors.size(); ++i) {
    const double value = result.parameters[i];
    if (errors(i) > 0 && (std::isnan(critical) || uncertainty.widths.depend_on_quantity()))
      critical = uncertainty.critical(places[i]);
    const double reach = errors(i) > 0 ? critical * errors(i) : errors(i);
    result.intervals.push_back({value - reach, value + reach});
    if (!uncertainty.profile.empty())
      result.profile_intervals.push_back(uncertainty.profile[places[i]]);
    if (bootstrap.is_wanted) {
      const bool has_one = bootstrap.estimates.size() > 0 && !uncertainty.undetermined[places[i]];
      result.bootstrap_intervals.push_back(
          bootstrap.interval_of(has_one ? Vector(bootstrap.estimates.row(places[i])) : Vector()));
    }
    if (uncertainty.undetermined[places[i]]) result.undetermined.push_back(result.names[i]);
  }

  Curve& curve = result.model.curves.emplace_back(Curve{.degrees_of_freedom = uncertainty.t_degrees,
                                                        .scatter = uncertainty.scatter,
                                                        .responses = uncertainty.responses});
  if (std::isfinite(result.objective)) curve.parameters = result.parameters;
  if (!uncertainty.lists_covariance) return;
  result.covariance = nested(uncertainty.covariance(places));
  if (uncertainty.root.empty()) {
    result.correlations = result.covariance;  // Both are unknown.
    return;
  }
  const Matrix root = uncertainty.root.rows(places);
  result.correlations = nested(correlations_from(root, errors));
  curve.covariance_root = nested(square_root_like(root));
}

void add_fixed_parameters(FitResult& result, const Model& model) {
  if (model.indexing) {
    for (const auto& entry : model.indexing->held)
      result.fixed.push_back(model.parameters[entry.first]);
    const NameIndex held(result.fixed);
    std::erase_if(result.at_bound,
                  [&](const std::string& name) { return held.find(name).has_value(); });
  }
  for (const auto& [name, value] : model.fixed) {
    append_value(result, value);
    for (Run& run : result.runs) append_value(run, value);
    for (Minimum& minimum : result.minima) minimum.parameters.push_back(value);
    result.names.push_back(name);
    result.fixed.push_back(name);
    result.standard_errors.push_back(kNaN);
    result.intervals.push_back({kNaN, kNaN});
    if (!result.profile_intervals.empty()) result.profile_intervals.push_back({kNaN, kNaN});
    if (!result.bootstrap_intervals.empty()) result.bootstrap_intervals.push_back({kNaN, kNaN});
    append_unknown(result.covariance);
    append_unknown(result.correlations);
    for (Curve& curve : result.model.curves) {
      if (!curve.parameters.empty()) curve.parameters.push_back(value);
      if (!curve.covariance_root.empty())
        curve.covariance_root.emplace_back(curve.covariance_root[0].size());
    }
  }
}

}  // namespace talweg
