#include "weighting.hpp"

#include "talweg/base.hpp"

namespace talweg::python {

Weighting::Weighting(std::span<const double> sigma, bool is_matrix, std::string loss, double scale)
    : loss_(std::move(loss)), scale_(scale) {
  if (!is_matrix) {
    sigma_ = to_vector(sigma);
    return;
  }
  const auto rows = std::lround(std::sqrt(sigma.size()));
  const auto factor = cholesky_factor(Eigen::Map<const Matrix>(sigma.data(), rows, rows), 0);
  if (!factor) throw InputError("`sigma` must be positive definite.");
  cholesky_ = factor->transpose();
}

/// rho(z) and its derivative, for z = (r/scale)^2, as scipy.optimize.least_squares defines them.
std::pair<double, double> Weighting::loss_and_slope(double z) const {
  if (loss_ == "soft_l1") return {2 * z / (std::sqrt(1 + z) + 1), 1 / std::sqrt(1 + z)};
  if (loss_ == "huber" && z > 1) return {2 * std::sqrt(z) - 1, 1 / std::sqrt(z)};
  if (loss_ == "cauchy") return {std::log1p(z), 1 / (1 + z)};
  if (loss_ == "arctan") return {std::atan(z), 1 / (1 + z * z)};
  return {z, 1};
}

void Weighting::apply(Vector& residuals, Matrix& jacobian) const {
  const Index expected = std::max(sigma_.size(), cholesky_.rows());
  if (expected > 0 && expected != residuals.size())
    throw InputError("`sigma` has incorrect shape.");
  if (jacobian.size() == 0) jacobian.resize(residuals.size(), 0);
  if (sigma_.size() > 0) {
    residuals.array() /= sigma_.array();
    jacobian.array().colwise() /= sigma_.array();
  } else if (cholesky_.size() > 0) {
    cholesky_.triangularView<Eigen::Lower>().solveInPlace(residuals);
    if (jacobian.size() > 0) cholesky_.triangularView<Eigen::Lower>().solveInPlace(jacobian);
  }
  for (Index i = 0; loss_ != "linear" && i < residuals.size(); ++i) {
    const double z = std::pow(residuals(i) / scale_, 2);
    const auto [loss, slope] = loss_and_slope(z);
    const double shrink = z > 0 ? std::sqrt(loss / z) : 1;
    residuals(i) *= shrink;
    jacobian.row(i) *= slope / shrink;
  }
}

}  // namespace talweg::python
