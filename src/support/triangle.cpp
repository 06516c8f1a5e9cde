#include "support/triangle.hpp"

namespace talweg {
namespace {

/// Solves R x = b in place for the first `size` unknowns. Eigen's solver takes longer to choose its
/// method than this does to finish.
void solve_upper(const Matrix& triangle, double* x, Index size) {
  for (Index j = size - 1; j >= 0; --j) {
    x[j] /= triangle(j, j);
    for (Index i = 0; i < j; ++i) x[i] -= x[j] * triangle(i, j);
  }
}

}  // namespace

bool is_triangle(const Matrix& factor) {
  if (factor.size() == 0 || factor.rows() != factor.cols()) return false;
  for (Index j = 0; j < factor.cols(); ++j) {
    for (Index i = j + 1; i < factor.rows(); ++i) {
      if (factor(i, j) != 0) return false;
    }
  }
  return true;
}

double scaled_determinant(const Matrix& triangle, const Vector& column_lengths) {
  return (triangle.diagonal().array() / column_lengths.array()).square().prod();
}

void back_substitute(const Matrix& triangle, const Vector& gradient, Vector& step) {
  step.resize(gradient.size());
  for (Index j = 0; j < step.size(); ++j) {
    double rest = -gradient(j);
    for (Index i = 0; i < j; ++i) rest -= triangle(i, j) * step(i);
    step(j) = rest / triangle(j, j);
  }
  solve_upper(triangle, step.data(), step.size());
}

Matrix inverse_of_triangle(const Matrix& triangle) {
  Matrix inverse = Matrix::Identity(triangle.rows(), triangle.cols());
  for (Index j = 0; j < inverse.cols(); ++j) solve_upper(triangle, inverse.col(j).data(), j + 1);
  return inverse;
}

}  // namespace talweg
