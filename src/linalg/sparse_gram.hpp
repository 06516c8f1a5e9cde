// J'J for a sparse J whose rows may have any pattern.
#pragma once

#include "linalg/sparse_matrix.hpp"
#include "talweg/detail/callable.hpp"

namespace talweg {

class SparseGram {
 public:
  /// Plans for this Jacobian's pattern. Throws an InputError if that does not fit in memory.
  SparseGram(const detail::SparseJacobian& jacobian, Index variables);

  [[nodiscard]] bool serves(const detail::SparseJacobian& jacobian) const {
    return jacobian.starts == starts_ && jacobian.columns == columns_;
  }
  [[nodiscard]] SparseMatrix of(const detail::SparseJacobian& jacobian) const;

 private:
  [[nodiscard]] std::span<const SparseIndex> columns_of(std::size_t row) const {
    return {columns_.data() + starts_[row], columns_.data() + starts_[row + 1]};
  }
  [[nodiscard]] SparsePattern pattern(Index variables) const;

  std::vector<std::size_t> starts_;
  std::vector<SparseIndex> columns_;
  std::vector<std::size_t> runs_;  ///< The first of each run of rows with one pattern, and the end.
  std::shared_ptr<const SparseLayout> layout_;
  std::vector<std::size_t> places_;  ///< For each run, of the lower triangle of its products.
};

}  // namespace talweg
