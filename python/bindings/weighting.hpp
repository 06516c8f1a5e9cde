// SciPy's weights and losses, as a change of the residuals that keeps the problem least squares.
#pragma once

#include <string>

#include "support/linear_algebra.hpp"

namespace talweg::python {

class Weighting {
 public:
  /// `sigma` is empty, a standard deviation for each of `rows` residuals, or their covariance
  /// matrix.
  Weighting(std::span<const double> sigma, bool is_matrix, std::string loss, double scale);

  /// Changes the residuals, and their Jacobian if it is not empty.
  void apply(Vector& residuals, Matrix& jacobian) const;

 private:
  [[nodiscard]] std::pair<double, double> loss_and_slope(double z) const;

  Vector sigma_;
  Matrix cholesky_;
  std::string loss_;
  double scale_;
};

}  // namespace talweg::python
