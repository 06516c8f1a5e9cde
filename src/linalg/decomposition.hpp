// A curvature as independent parabolas along conjugate directions: the eigenvectors of each block,
// and those of the border's Schur complement, along which the blocks follow at their least cost.
// Of a sparse one only the lowest few are found, and its factor solves for the rest.
#pragma once

#include <vector>

#include "linalg/curvature.hpp"

namespace talweg {

/// Curvature under `relative` times the largest, or times `least_largest`, is rounding error.
struct Resolution {
  double relative;
  double least_largest = 0;
};

struct Decomposition {
  /// Variables that are not `live`, which ascend, stay where they are. Each other is measured in
  /// its `units`, in which the eigenvectors are orthonormal.
  Decomposition(const Curvature& curvature, const Vector& units, const std::vector<Index>& live,
                Resolution limit);
  Decomposition() = default;

  /// The border's directions, and so all those of a dense matrix, as moves of all the variables.
  Matrix directions;
  Vector curvatures;  ///< Ascending.
  double resolution = 0;

  /// With a row for each variable in a block. A block's rows of `own_directions` are its
  /// eigenvectors, as columns, and the same rows of the others belong to those in turn.
  Matrix own_directions;
  Vector own_curvatures;  ///< 0 where unresolved; no step goes along those.
  Matrix responses;       ///< How far each of `directions` moves back along a block's eigenvector.

  [[nodiscard]] bool has_blocks() const { return own_curvatures.size() > 0; }
  /// Whether Newton's step also goes along others than `directions`.
  [[nodiscard]] bool has_other_directions() const { return has_blocks() || rest_ != nullptr; }
  [[nodiscard]] bool is_empty() const { return curvatures.size() == 0 && own_curvatures.isZero(0); }
  /// From this index on, `curvatures` are clearly positive.
  [[nodiscard]] Index first_positive() const { return (curvatures.array() <= resolution).count(); }
  [[nodiscard]] Index rank() const;

  /// The step to the minimum along the blocks, and along the `directions` from `first` on.
  [[nodiscard]] Vector newton_step(const Vector& gradient, Index first) const;
  [[nodiscard]] Vector newton_step(const Vector& gradient) const {
    return newton_step(gradient, first_positive());
  }
  /// The decrease that the model predicts for newton_step.
  [[nodiscard]] double decrement(const Vector& gradient) const {
    return -gradient.dot(newton_step(gradient)) / 2;
  }

  /// The slopes along the blocks' eigenvectors.
  [[nodiscard]] Vector own_slopes(const Vector& gradient) const;
  /// Adds to `step` these multiples of the blocks' eigenvectors.
  void add_own_moves(const Vector& lengths, Eigen::Ref<Vector> step) const;

 private:
  /// Returns the Schur complement in `units`, in the form of the curvature.
  Matrix eliminate_blocks(const Curvature& curvature, const Vector& units, Resolution limit);
  void find_lowest(const Curvature& sparse, const Vector& units, const std::vector<Index>& live);

  std::shared_ptr<const SparseSystem> rest_;
  Matrix duals_;  ///< A move's share of each of `directions` is its product with this column.
};

}  // namespace talweg
