// The lowest eigenvalues of a large dense matrix, by subspace iteration with its shifted inverse.
#pragma once

#include "support/linear_algebra.hpp"

namespace talweg {

/// The Ritz pairs of a subspace that holds the lowest eigenvectors, and the solution x of
/// symmetric * x = right_side. `resolution` is the rounding error of an eigenvalue.
Spectrum lowest_spectrum(const Matrix& symmetric, const Vector& right_side, double resolution);

}  // namespace talweg
