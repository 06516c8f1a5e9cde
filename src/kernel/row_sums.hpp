// One pass over the rows, reduced to sums whose size does not depend on the number of rows.
// The order of summation is fixed, so any number of threads gives the same bits.
#pragma once

#include <span>

#include "kernel/program.hpp"
#include "kernel/rows.hpp"
#include "support/linear_algebra.hpp"

namespace talweg {

/// How the program's outputs are read: first `plain_count` terms that are only summed, then the
/// columns of a Jacobian J, and last a residual r.
struct SumRequest {
  enum class Square {
    none,
    gram,    ///< J'J.
    factor,  ///< R from the QR decomposition of J, slower but accurate when J is ill conditioned.
  };

  Index plain_count = 0;
  Square square = Square::none;
};

struct RowSums {
  Vector plain;
  Vector gradient;     ///< J'r
  double squares = 0;  ///< r'r
  Matrix square;       ///< As requested.
};

RowSums sum_rows(const Program& program, const Rows& rows, std::span<const double> parameters,
                 const SumRequest& request);

/// The triangular factor of the two factors stacked.
void merge_factors(Matrix& factor, const Matrix& other);

}  // namespace talweg
