// The inverse of R'R on the combinations of variables that the factor R can tell apart.
#pragma once

#include <vector>

#include "linalg/curvature.hpp"
#include "linalg/sparse_inverse.hpp"

namespace talweg {

/// The inverse is W W', where W has the columns `common`, and then `own` ones for each block, which
/// are zero outside that block. Of a sparse matrix there is no W, and the inverse is `sparse` times
/// the square of `scale`.
struct InverseRoot {
  Matrix common;
  /// The blocks' columns one above the other, with a row for each variable in a block.
  Matrix own;
  std::shared_ptr<const SparseInverse> sparse;
  double scale = 1;

  [[nodiscard]] bool empty() const { return common.size() + own.size() == 0 && !sparse; }
  InverseRoot& operator*=(double factor);

  /// The root of a diagonal entry of the inverse. NaN if that would take a solve.
  [[nodiscard]] double row_length(Index variable) const;
  /// The length of a weighted sum of rows of W, for variables as in `rows`.
  [[nodiscard]] double length_of_sum(const std::vector<Index>& variables,
                                     const Vector& weights) const;
  /// A column of the inverse.
  [[nodiscard]] Vector column(Index variable) const;
  /// All of W. These two are not for a sparse one.
  [[nodiscard]] Matrix dense() const;
  /// The rows of W for variables of the border and of at most one block.
  [[nodiscard]] Matrix rows(const std::vector<Index>& variables) const;
};

struct Inverse {
  InverseRoot root;
  Index rank = 0;
  Vector inflation;  ///< How many times its correlations multiply each variable's error.
  std::vector<bool> undetermined;
  Matrix null_directions;  ///< Those that move the border. Of a sparse matrix, a random few.
};

/// Over the `free` variables. Columns are scaled to length 1 first, so that bad scaling is never
/// taken for redundancy; singular values under `resolution` times the largest then count as zero.
Inverse invert(const Curvature& factor, const std::vector<Index>& free, double resolution);

/// The same for a dense factor, along the moves that are orthogonal to the rows of `normals`.
Inverse invert_along(const Curvature& factor, const Matrix& normals, const std::vector<Index>& free,
                     double resolution);

/// A dense Hessian that agrees with this one along those moves, and is positive across them.
Curvature positive_across(const Curvature& hessian, const Matrix& normals,
                          const std::vector<Index>& free);

}  // namespace talweg
