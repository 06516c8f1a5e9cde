// A sparse symmetric matrix.
#pragma once

#include <memory>

#include "linalg/sparse_layout.hpp"

namespace talweg {

class SparseMatrix {
 public:
  /// What stands above the diagonal of a panel is never read, but must be finite if the rest is.
  SparseMatrix(std::shared_ptr<const SparseLayout> layout, Vector values);

  [[nodiscard]] const SparseLayout& layout() const { return *layout_; }
  [[nodiscard]] const Vector& values() const { return values_; }
  [[nodiscard]] const Vector& diagonal() const { return diagonal_; }
  [[nodiscard]] bool is_finite() const { return is_finite_; }

  [[nodiscard]] Matrix dense() const;
  [[nodiscard]] Vector times(const Vector& x) const;
  [[nodiscard]] SparseMatrix with_values(Vector values) const {
    return {layout_, std::move(values)};
  }

 private:
  std::shared_ptr<const SparseLayout> layout_;
  Vector values_;
  Vector diagonal_;
  bool is_finite_;
};

/// Of values in this layout, for each variable.
Vector diagonal_of(const SparseLayout& layout, const Vector& values);

/// Zeroes the rows and the columns of a panel whose positions are `held`.
void clear_held(const SparseLayout& layout, const Supernode& panel, const std::vector<bool>& held,
                Vector& values);

}  // namespace talweg
