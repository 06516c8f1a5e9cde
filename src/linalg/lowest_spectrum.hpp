// The lowest eigenvalues of a large matrix, by subspace iteration with its shifted inverse.
#pragma once

#include "linalg/curvature.hpp"

namespace talweg {

/// The Ritz pairs of a subspace that holds the lowest eigenvectors, and the solution x of
/// symmetric * x = right_side. `resolution` is the rounding error of an eigenvalue.
Spectrum lowest_spectrum(const Matrix& symmetric, const Vector& right_side, double resolution);

struct SparseSpectrum {
  Spectrum lowest;  ///< In `units`, and zero on the variables that are not live.
  std::shared_ptr<const SparseSystem> system;  ///< With about the least damping that will do.
};

/// Ritz pairs of a sparse curvature. There are none if no damping makes it positive.
SparseSpectrum lowest_spectrum(const Curvature& sparse, const Vector& units,
                               const std::vector<Index>& live);

}  // namespace talweg
