// The supernodal Cholesky factorisation L L' of a sparse matrix plus a diagonal. Where the layout
// has no room for fill, the same steps without their updates give the preconditioner of symmetric
// Gauss-Seidel.
#pragma once

#include "linalg/sparse_matrix.hpp"

namespace talweg {

class SparseCholesky {
 public:
  /// A variable whose shift is infinite is held: it gets a row of the identity. Nothing if a pivot
  /// is not positive. The matrix's layout must outlive this.
  static std::optional<SparseCholesky> of(const SparseMatrix& matrix, const Vector& shifts);

  [[nodiscard]] Vector solve(const Vector& right_side) const;
  /// The square of each variable's entry on the diagonal of L.
  [[nodiscard]] Vector pivots() const { return diagonal_of(*layout_, values_).cwiseAbs2(); }
  /// The entries of the inverse on the pattern of L, in its layout (Takahashi, Fagan and Chin,
  /// 1973). They take about twice the work of the factor.
  [[nodiscard]] Vector inverse_entries() const;

 private:
  SparseCholesky(const SparseLayout& layout, Vector values)
      : layout_(&layout), values_(std::move(values)) {}

  const SparseLayout* layout_;
  Vector values_;
};

}  // namespace talweg
