// Eigen's types, and its decompositions compiled once.
#pragma once

#include <Eigen/Core>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace talweg {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

/// Every row or column, as in `matrix(kAll, columns)`. No name suits both Eigen 3.4 and Eigen 5.
#if EIGEN_VERSION_AT_LEAST(3, 4, 90)
inline const auto kAll = Eigen::placeholders::all;
#else
inline const auto kAll = Eigen::all;
#endif

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
/// A size under this has lost digits to underflow, or will in the next product, and counts as zero.
inline constexpr double kUnderflow = 1e-300;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

inline std::span<const double> as_span(const Vector& x) {
  return {x.data(), static_cast<std::size_t>(x.size())};
}
inline std::vector<double> to_std(const Vector& x) { return {x.begin(), x.end()}; }
inline Vector to_vector(std::span<const double> x) {
  return Eigen::Map<const Vector>(x.data(), std::ssize(x));
}

/// Up to this many elements, as for the parameters of most fits, a plain loop has ended before
/// Eigen's vectorised one has begun.
inline constexpr Index kFewElements = 16;

/// As Eigen's allFinite for a Vector or a Matrix, but vectorised.
template <class Dense>
bool all_finite(const Dense& x) {
  if (x.size() > kFewElements) return (x.array() * 0).sum() == 0;
  double zero = 0;
  for (Index i = 0; i < x.size(); ++i) zero += x.data()[i] * 0;
  return zero == 0;
}

/// Its square, and those of its parts that matter, neither overflow nor underflow.
inline bool is_safe_length(double length) { return length > 1e-140 && length < 1e140; }

/// Eigen's stableNorm, which is long and would otherwise be compiled for each kind of expression.
double stable_length(const Vector& vector);

/// The Euclidean length, by the slow way only where squares would overflow or underflow.
template <class Expression>
double length_of(const Expression& vector) {
  const double length = vector.norm();
  return is_safe_length(length) ? length : stable_length(vector);
}

/// The same for a column of a matrix.
inline double column_length(const Matrix& matrix, Index column) {
  if (matrix.rows() > kFewElements) return length_of(matrix.col(column));
  double squares = 0;
  for (Index i = 0; i < matrix.rows(); ++i) squares += matrix(i, column) * matrix(i, column);
  return is_safe_length(std::sqrt(squares)) ? std::sqrt(squares)
                                            : stable_length(matrix.col(column));
}

/// A symmetric matrix as vectors * diag(values) * vectors', with the values ascending.
struct Spectrum {
  Vector values;
  Matrix vectors;
};

Spectrum symmetric_spectrum(const Matrix& symmetric);

/// The spectrum of factor' * factor, accurate in its small values too.
Spectrum factor_spectrum(const Matrix& factor);

/// Upper triangular R with R'R = gram. Nothing, if some column is so near the span of the earlier
/// ones that the squared sine of the angle is under `least_pivot`.
std::optional<Matrix> cholesky_factor(Matrix gram, double least_pivot);

/// The shortest x that minimises |a x - b|.
Vector solve_least_squares(const Matrix& a, const Vector& b);

/// The length of each column, without overflow.
Vector column_norms(const Matrix& matrix);

}  // namespace talweg
