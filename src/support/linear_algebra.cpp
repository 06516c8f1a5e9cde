#include "support/linear_algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>

namespace talweg {

namespace {

/// On the few parameters of most fits, Eigen's overhead is several times this arithmetic.
bool factor_small(Matrix& gram, double least_pivot) {
  for (Index j = 0; j < gram.cols(); ++j) {
    double pivot = gram(j, j);
    for (Index i = 0; i < j; ++i) {
      double rest = gram(i, j);
      for (Index k = 0; k < i; ++k) rest -= gram(k, i) * gram(k, j);
      gram(i, j) = rest / gram(i, i);
      gram(j, i) = 0;
      pivot -= gram(i, j) * gram(i, j);
    }
    if (!(pivot >= least_pivot * gram(j, j))) return false;
    gram(j, j) = std::sqrt(pivot);
  }
  return true;
}

bool factor_large(Matrix& gram, double least_pivot) {
  const Eigen::ArrayXd least = least_pivot * gram.diagonal().array();
  if (Eigen::LLT<Eigen::Ref<Matrix>, Eigen::Upper>(gram).info() != Eigen::Success) return false;
  gram.triangularView<Eigen::StrictlyLower>().setZero();
  return (gram.diagonal().array().square() >= least).all();
}

}  // namespace

double stable_length(const Vector& vector) { return vector.stableNorm(); }

Spectrum symmetric_spectrum(const Matrix& symmetric) {
  if (symmetric.size() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Spectrum factor_spectrum(const Matrix& factor) {
  if (factor.cols() == 0) return {};
  // Squaring is much faster than an SVD, and keeps eight digits down to this ratio.
  constexpr double kLeastRatio = 1e-8;
  Spectrum squared = symmetric_spectrum(factor.transpose() * factor);
  if (squared.values(0) > kLeastRatio * squared.values.maxCoeff()) return squared;

  // In the basis just found the columns are nearly orthogonal, so Jacobi needs few sweeps.
  Matrix rotated = Matrix::Zero(std::max(factor.rows(), factor.cols()), factor.cols());
  rotated.topRows(factor.rows()) = factor * squared.vectors.rowwise().reverse();
  const Eigen::HouseholderQR<Matrix> qr(rotated);
  const Matrix triangle = qr.matrixQR().topRows(factor.cols()).triangularView<Eigen::Upper>();
  const Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner> svd(triangle, Eigen::ComputeFullV);
  const Matrix vectors = squared.vectors.rowwise().reverse() * svd.matrixV();
  return {svd.singularValues().reverse().cwiseAbs2(), vectors.rowwise().reverse()};
}

std::optional<Matrix> cholesky_factor(Matrix gram, double least_pivot) {
  // Sums of squares this small have lost digits to underflow.
  constexpr double kLeastDiagonal = 1e-280;
  constexpr Index kFew = 12;
  if (!all_finite(gram) || (gram.diagonal().array() < kLeastDiagonal).any()) return std::nullopt;
  const bool sound =
      gram.cols() <= kFew ? factor_small(gram, least_pivot) : factor_large(gram, least_pivot);
  return sound ? std::optional(std::move(gram)) : std::nullopt;
}

Vector solve_least_squares(const Matrix& a, const Vector& b) {
  return a.completeOrthogonalDecomposition().solve(b);
}

Vector column_norms(const Matrix& matrix) {
  Vector norms(matrix.cols());
  for (Index j = 0; j < matrix.cols(); ++j) norms(j) = column_length(matrix, j);
  return norms;
}

}  // namespace talweg
