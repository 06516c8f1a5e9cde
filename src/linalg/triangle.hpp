// Upper triangular matrices R. On a few unknowns, Eigen's solvers take longer to choose their
// method than these take to finish.
#pragma once

#include "support/linear_algebra.hpp"

namespace talweg {

using Triangle = Eigen::Ref<const Matrix>;

bool is_triangle(const Matrix& factor);

/// R from the QR decomposition of the rows.
Matrix triangular_factor(const Matrix& rows);

/// These solve R x = b and R'x = b in place.
void solve_upper(const Triangle& triangle, double* x);
void solve_transposed(const Triangle& triangle, double* x);

Matrix inverse_of_triangle(const Matrix& triangle);

}  // namespace talweg
