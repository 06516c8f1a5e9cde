// The inverse of a regular sparse system, of which only some entries are ever needed.
#pragma once

#include <map>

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
  /// there is an entry for each pair or the column of one of the two is kept.
  [[nodiscard]] double quadratic_form(const std::vector<Index>& variables,
                                      const Vector& weights) const;

  /// With the columns of these variables kept, as of a reference that all labels are divided by.
  [[nodiscard]] std::shared_ptr<const SparseInverse> keeping(
      const std::vector<Index>& variables) const;

 private:
  std::shared_ptr<const SparseSystem> system_;
  Vector entries_;
  std::map<Index, Vector> kept_;
};

}  // namespace talweg
