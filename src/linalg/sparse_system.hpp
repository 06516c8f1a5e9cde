// A sparse curvature H plus a diagonal, ready to be solved on the variables that are live: by its
// Cholesky factor, or by preconditioned conjugate gradients where that would fill in too much.
#pragma once

#include <mutex>

#include "linalg/sparse_cholesky.hpp"
#include "support/lazy.hpp"

namespace talweg {

/// Of each entry on the diagonal of H. It is added to outweigh the rounding of H, so that a
/// singular one can be factored. Curvature under about ten times this is not resolved.
inline constexpr double kLeastShift = 1e-13;

/// Threads may share one.
class SparseSystem {
 public:
  /// With `least_shift`, and `damping` on top of that unless it is empty. Null if the sum is not
  /// positive definite.
  static std::shared_ptr<const SparseSystem> of(std::shared_ptr<const SparseMatrix> matrix,
                                                const std::vector<Index>& live, double least_shift,
                                                const Vector& damping = {});

  SparseSystem(std::shared_ptr<const SparseMatrix> matrix, Vector shifts, SparseCholesky factor)
      : matrix_(std::move(matrix)), shifts_(std::move(shifts)), factor_(std::move(factor)) {}

  [[nodiscard]] const SparseLayout& layout() const { return matrix_->layout(); }
  [[nodiscard]] bool is_direct() const { return matrix_->layout().has_fill(); }
  /// Infinite for a variable that is not live.
  [[nodiscard]] const Vector& shifts() const { return shifts_; }

  /// It is NaN if conjugate gradients meet curvature that is not positive.
  [[nodiscard]] Vector solve(const Vector& right_side) const;
  /// What is left of a move once all that H resolves is taken out.
  [[nodiscard]] Vector null_part(const Vector& move) const;
  /// Random moves in the null space of H, as columns. Where there is none, they are next to zero
  /// beside 1 over the root of the diagonal.
  [[nodiscard]] Matrix null_samples(Index count) const;
  /// One variable for each dimension of that space, without which H would be regular.
  [[nodiscard]] const std::vector<Index>& dependent_variables() const;
  [[nodiscard]] Index rank() const {
    return (shifts_.array() < kInfinity).count() - std::ssize(dependent_variables());
  }
  /// Whether some curvature is so near the shift that the inverse is too small in its fourth digit.
  [[nodiscard]] bool shift_shows() const;
  /// H alone on the same variables. Null if that is not positive definite.
  [[nodiscard]] std::shared_ptr<const SparseSystem> unshifted() const;
  /// Only of a direct one.
  [[nodiscard]] Vector inverse_entries() const { return factor_.inverse_entries(); }

 private:
  [[nodiscard]] Vector on_live(const Vector& all) const;
  [[nodiscard]] Vector conjugate_gradients(Vector residual) const;
  [[nodiscard]] std::vector<Index> dependent_by_pivots() const;
  [[nodiscard]] std::vector<Index> dependent_by_samples(Index count) const;

  std::shared_ptr<const SparseMatrix> matrix_;
  Vector shifts_;
  SparseCholesky factor_;
  mutable std::mutex mutex_;
  Lazy<std::vector<Index>> dependent_;
  mutable std::mutex sample_mutex_;
  Lazy<bool> shift_shows_;
};

}  // namespace talweg
