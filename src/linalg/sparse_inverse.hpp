// The inverse of a regular sparse system, of which only some entries are ever needed.
#pragma once

#include "linalg/sparse_system.hpp"

namespace talweg {

/// The row and the column of a variable that is not live are zero.
class SparseInverse {
 public:
  explicit SparseInverse(std::shared_ptr<const SparseSystem> system);

  /// Under conjugate gradients it has none.
  [[nodiscard]] bool has_entries() const { return system_->is_direct(); }
  /// One that comes with the factor, as those of variables that are coupled do.
  [[nodiscard]] std::optional<double> entry(Index a, Index b) const;
  [[nodiscard]] Vector column(Index variable) const;
  /// w' inverse w, for the w that has these weights on these variables. It takes a solve, unless
  /// there is an entry for each pair.
  [[nodiscard]] double quadratic_form(const std::vector<Index>& variables,
                                      const Vector& weights) const;

 private:
  std::shared_ptr<const SparseSystem> system_;
  Vector entries_;
};

}  // namespace talweg
