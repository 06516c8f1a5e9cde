#include "linalg/triangle.hpp"

#include "kernel/row_sums.hpp"

namespace talweg {

bool is_triangle(const Matrix& factor) {
  if (factor.size() == 0 || factor.rows() != factor.cols()) return false;
  for (Index j = 0; j < factor.cols(); ++j) {
    for (Index i = j + 1; i < factor.rows(); ++i) {
      if (factor(i, j) != 0) return false;
    }
  }
  return true;
}

Matrix triangular_factor(const Matrix& rows) {
  Matrix triangle = Matrix::Zero(rows.cols(), rows.cols());
  if (rows.size() > 0) merge_factors(triangle, rows);
  return triangle;
}

void solve_upper(const Triangle& triangle, double* x) {
  for (Index j = triangle.cols() - 1; j >= 0; --j) {
    x[j] /= triangle(j, j);
    for (Index i = 0; i < j; ++i) x[i] -= x[j] * triangle(i, j);
  }
}

void solve_transposed(const Triangle& triangle, double* x) {
  for (Index j = 0; j < triangle.cols(); ++j) {
    double rest = x[j];
    for (Index i = 0; i < j; ++i) rest -= triangle(i, j) * x[i];
    x[j] = rest / triangle(j, j);
  }
}

Matrix inverse_of_triangle(const Matrix& triangle) {
  Matrix inverse = Matrix::Identity(triangle.rows(), triangle.cols());
  for (Index j = 0; j < inverse.cols(); ++j)
    solve_upper(triangle.topLeftCorner(j + 1, j + 1), inverse.col(j).data());
  return inverse;
}

}  // namespace talweg
