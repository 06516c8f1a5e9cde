#include "support/linear_algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>

namespace talweg {

namespace {

/// Cholesky's method on the upper triangle. Says whether the matrix is positive definite.
bool factor_in_place(Matrix& matrix) {
  // On the few parameters of most fits, Eigen's overhead is several times the arithmetic.
  constexpr Index kFew = 12;
  if (matrix.cols() > kFew)
    return Eigen::LLT<Eigen::Ref<Matrix>, Eigen::Upper>(matrix).info() == Eigen::Success;
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = 0; i <= j; ++i) {
      double rest = matrix(i, j);
      for (Index k = 0; k < i; ++k) rest -= matrix(k, i) * matrix(k, j);
      if (i == j && !(rest > 0)) return false;
      matrix(i, j) = i == j ? std::sqrt(rest) : rest / matrix(i, i);
    }
  }
  return true;
}

}  // namespace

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

std::optional<Matrix> cholesky_factor(const Matrix& gram, double least_pivot) {
  // Sums of squares this small have lost digits to underflow.
  constexpr double kLeastDiagonal = 1e-280;
  if (!gram.allFinite() || (gram.diagonal().array() < kLeastDiagonal).any()) return std::nullopt;
  Matrix factor = gram;
  if (!factor_in_place(factor)) return std::nullopt;
  factor.triangularView<Eigen::StrictlyLower>().setZero();
  if ((factor.diagonal().array().square() < least_pivot * gram.diagonal().array()).any()) {
    return std::nullopt;
  }
  return factor;
}

Vector solve_least_squares(const Matrix& a, const Vector& b) {
  return a.completeOrthogonalDecomposition().solve(b);
}

Vector column_norms(const Matrix& matrix) {
  Vector norms(matrix.cols());
  for (Index j = 0; j < matrix.cols(); ++j) norms(j) = length_of(matrix.col(j));
  return norms;
}

}  // namespace talweg
