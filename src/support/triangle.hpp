// Shortcuts for a Gauss-Newton factor R that is a plain, well conditioned triangle, as most are.
// On a few parameters they are several times as fast as a decomposition.
#pragma once

#include "support/linear_algebra.hpp"

namespace talweg {

bool is_triangle(const Matrix& factor);

/// The determinant of R'R with its diagonal scaled to 1, given the lengths of R's columns. The
/// other eigenvalues multiply to under e, so the least is over a third of this.
double scaled_determinant(const Matrix& triangle, const Vector& column_lengths);

/// Sets `step` to the Gauss-Newton step -(R'R)^-1 gradient.
void back_substitute(const Matrix& triangle, const Vector& gradient, Vector& step);

Matrix inverse_of_triangle(const Matrix& triangle);

}  // namespace talweg
