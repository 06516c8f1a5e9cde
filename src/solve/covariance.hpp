#pragma once

#include <vector>

#include "support/linear_algebra.hpp"

namespace talweg {

/// The inverse of J'J on the combinations of parameters that J can tell apart.
struct InverseInformation {
  Matrix root;       ///< W, with W W' the inverse and one column for each such combination.
  Vector inflation;  ///< How many times its correlations multiply each parameter's error.
  std::vector<bool> undetermined;
};

/// From R with R'R = J'J, over the `free` parameters. Columns are scaled to length 1 first, so that
/// bad scaling is never taken for redundancy; singular values under `resolution` then count as
/// zero.
InverseInformation invert_information(const Matrix& factor, const std::vector<Index>& free,
                                      double resolution);

}  // namespace talweg
