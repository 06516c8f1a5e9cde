#include "linalg/triplets.hpp"

namespace talweg {
namespace {

void add_unless_zero(Triplets& entries, Index row, Index column, double value) {
  if (value != 0)
    entries.push_back({static_cast<SparseIndex>(row), static_cast<SparseIndex>(column), value});
}

Triplets entries_of_sparse(const SparseMatrix& matrix) {
  const SparseLayout& layout = matrix.layout();
  std::vector<SparseIndex> variables(layout.size());
  for (SparseIndex i = 0; i < layout.size(); ++i) variables[layout.positions()[i]] = i;
  Triplets entries;
  for (const Supernode& panel : layout.supernodes()) {
    const auto rows = layout.rows_of(panel);
    for (SparseIndex j = 0; j < panel.width; ++j) {
      const double* column = matrix.values().data() + panel.first_value + Index{j} * panel.height;
      for (SparseIndex i = j; i < panel.height; ++i)
        add_unless_zero(entries, variables[rows[i]], variables[rows[j]], column[i]);
    }
  }
  return entries;
}

}  // namespace

Vector times(const Triplets& matrix, const Vector& x, Index rows) {
  Vector product = Vector::Zero(rows);
  for (const auto& [row, column, value] : matrix) product(row) += value * x(column);
  return product;
}

Vector transposed_times(const Triplets& matrix, const Vector& y, Index columns) {
  Vector product = Vector::Zero(columns);
  for (const auto& [row, column, value] : matrix) product(column) += value * y(row);
  return product;
}

Vector symmetric_times(const Triplets& matrix, const Vector& x) {
  Vector product = Vector::Zero(x.size());
  for (const auto& [row, column, value] : matrix) {
    product(row) += value * x(column);
    if (row != column) product(column) += value * x(row);
  }
  return product;
}

Triplets entries_of(const Matrix& symmetric) {
  Triplets entries;
  for (Index j = 0; j < symmetric.cols(); ++j) {
    for (Index i = j; i < symmetric.rows(); ++i) add_unless_zero(entries, i, j, symmetric(i, j));
  }
  return entries;
}

Triplets entries_of(const Curvature& curvature) {
  if (curvature.is_sparse()) return entries_of_sparse(curvature.sparse());
  const bool is_factor = curvature.is_factor();
  Matrix border = curvature.border();
  if (is_factor) border = curvature.border().transpose() * curvature.border();
  Triplets entries;
  for (Index b = 0; b < curvature.block_count(); ++b) {
    Matrix own = curvature.block(b);
    Matrix coupling = curvature.coupling(b);
    if (is_factor) {
      border += coupling.transpose() * coupling;
      coupling = own.transpose() * coupling;
      own = own.transpose() * own;
    }
    const Index first = curvature.border_size() + b * curvature.block_size();
    for (Index i = 0; i < own.rows(); ++i) {
      for (Index j = 0; j <= i; ++j) add_unless_zero(entries, first + i, first + j, own(i, j));
      for (Index j = 0; j < coupling.cols(); ++j)
        add_unless_zero(entries, first + i, j, coupling(i, j));
    }
  }
  if (entries.empty()) return entries_of(border);
  std::ranges::copy(entries_of(border), std::back_inserter(entries));
  return entries;
}

Triplets diagonal_matrix(const Vector& diagonal) {
  Triplets entries;
  for (Index i = 0; i < diagonal.size(); ++i) add_unless_zero(entries, i, i, diagonal(i));
  return entries;
}

Triplets magnitudes(Triplets matrix) {
  for (Triplet& entry : matrix) entry.value = std::abs(entry.value);
  return matrix;
}

Matrix to_matrix(const Triplets& matrix, Index rows, Index columns) {
  Matrix dense = Matrix::Zero(rows, columns);
  for (const auto& [row, column, value] : matrix) dense(row, column) += value;
  return dense;
}

Matrix to_symmetric_matrix(const Triplets& matrix, Index size) {
  const Matrix half = to_matrix(matrix, size, size);
  Matrix whole = half + half.transpose();
  whole.diagonal() = half.diagonal();
  return whole;
}

}  // namespace talweg
