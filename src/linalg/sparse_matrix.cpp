#include "linalg/sparse_matrix.hpp"

namespace talweg {

SparseMatrix::SparseMatrix(std::shared_ptr<const SparseLayout> layout, Vector values)
    : layout_(std::move(layout)),
      values_(std::move(values)),
      diagonal_(diagonal_of(*layout_, values_)),
      is_finite_(all_finite(values_)) {}

Matrix SparseMatrix::dense() const {
  Matrix by_position = Matrix::Zero(layout_->size(), layout_->size());
  for (const Supernode& panel : layout_->supernodes()) {
    by_position(layout_->rows_of(panel), Eigen::seqN(panel.first, panel.width)) =
        Eigen::Map<const Matrix>(values_.data() + panel.first_value, panel.height, panel.width);
  }
  const Matrix symmetric = by_position.selfadjointView<Eigen::Lower>();
  return symmetric(layout_->positions(), layout_->positions());
}

Vector SparseMatrix::times(const Vector& x) const {
  const Vector in = layout_->permuted(x);
  Vector out = Vector::Zero(x.size());
  for (const Supernode& panel : layout_->supernodes()) {
    const auto rows = layout_->rows_of(panel);
    for (SparseIndex j = 0; j < panel.width; ++j) {
      const double* column = values_.data() + panel.first_value + Index{j} * panel.height;
      const double own = in(rows[j]);
      double sum = column[j] * own;
      for (SparseIndex i = j + 1; i < panel.height; ++i) {
        sum += column[i] * in(rows[i]);
        out(rows[i]) += column[i] * own;
      }
      out(rows[j]) += sum;
    }
  }
  return layout_->unpermuted(out);
}

Vector diagonal_of(const SparseLayout& layout, const Vector& values) {
  Vector diagonal(layout.size());
  for (const Supernode& panel : layout.supernodes()) {
    for (Index j = 0; j < panel.width; ++j)
      diagonal(panel.first + j) = values.data()[panel.first_value + j * (panel.height + 1)];
  }
  return layout.unpermuted(diagonal);
}

void clear_held(const SparseLayout& layout, const Supernode& panel, const std::vector<bool>& held,
                Vector& values) {
  Eigen::Map<Matrix> entries(values.data() + panel.first_value, panel.height, panel.width);
  const auto rows = layout.rows_of(panel);
  for (SparseIndex i = 0; i < panel.height; ++i) {
    if (!held[rows[i]]) continue;
    entries.row(i).setZero();
    if (i < panel.width) entries.col(i).setZero();
  }
}

}  // namespace talweg
