#include "linalg/lowest_spectrum.hpp"

#include "support/random.hpp"

namespace talweg {
namespace {

std::optional<Matrix> factor_with_shift(Matrix symmetric, double shift) {
  symmetric.diagonal().array() += shift;
  return cholesky_factor(std::move(symmetric), kEpsilon);
}

/// The Cholesky factor of the matrix plus a shift that is about the least that will do, found by
/// bisection. So the lowest eigenvalues stand far apart in the inverse, however faint they are.
std::optional<Matrix> shifted_factor(const Matrix& symmetric, double resolution) {
  constexpr int kBisections = 6;  // They narrow sixteen decades to a factor of two.
  std::optional<Matrix> factor = factor_with_shift(symmetric, resolution);
  if (factor) return factor;
  double too_little = resolution;
  double enough = resolution / kEpsilon;
  for (int i = 0; i < kBisections; ++i) {
    const double shift = std::sqrt(too_little) * std::sqrt(enough);
    std::optional<Matrix> trial = factor_with_shift(symmetric, shift);
    (trial ? enough : too_little) = shift;
    if (trial) factor = std::move(trial);
  }
  return factor;
}

void orthonormalize(Matrix& basis, Random& random) {
  for (Index k = 0; k < basis.cols(); ++k) {
    while (!(length_of(basis.col(k)) > kUnderflow && basis.col(k).allFinite())) {
      for (double& entry : basis.col(k)) entry = random.normal();
    }
    // A column may be almost in the span of the others, so twice is not always enough.
    for (int repeat = 0; repeat < 3; ++repeat) {
      basis.col(k) /= std::max(length_of(basis.col(k)), kUnderflow);
      const Vector shares = basis.leftCols(k).transpose() * basis.col(k);
      basis.col(k) -= basis.leftCols(k) * shares;
    }
    basis.col(k).stableNormalize();
  }
}

}  // namespace

Spectrum lowest_spectrum(const Matrix& symmetric, const Vector& right_side, double resolution) {
  constexpr Index kVectors = 30;  // As many as the verdict probes.
  // Each at least doubles the share of the most negative direction against any positive one.
  constexpr int kIterations = 8;
  const Index size = symmetric.rows();
  if (size == 0) return {};
  const std::optional<Matrix> factor =
      size > 2 * kVectors ? shifted_factor(symmetric, resolution) : std::nullopt;
  if (!factor) return symmetric_spectrum(symmetric);
  const auto solve = [&](Matrix columns) {
    factor->transpose().triangularView<Eigen::Lower>().solveInPlace(columns);
    factor->triangularView<Eigen::Upper>().solveInPlace(columns);
    return columns;
  };

  Random random(size);
  Matrix basis = Matrix::Zero(size, kVectors);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    orthonormalize(basis, random);
    basis = solve(std::move(basis));
  }
  basis.conservativeResize(Eigen::NoChange, kVectors + 1);
  basis.rightCols(1) = solve(right_side);
  orthonormalize(basis, random);

  Spectrum spectrum = symmetric_spectrum(basis.transpose() * (symmetric * basis));
  spectrum.vectors = basis * spectrum.vectors;
  return spectrum;
}

}  // namespace talweg
