// A matrix as a list of its entries, in any order. Entries in one place add up. Of a symmetric
// matrix, each pair is listed once.
#pragma once

#include "linalg/curvature.hpp"

namespace talweg {

struct Triplet {
  SparseIndex row;
  SparseIndex column;
  double value;
};
using Triplets = std::vector<Triplet>;

Vector times(const Triplets& matrix, const Vector& x, Index rows);
Vector transposed_times(const Triplets& matrix, const Vector& y, Index columns);
Vector symmetric_times(const Triplets& matrix, const Vector& x);

/// Those of the symmetric matrix that are not zero.
Triplets entries_of(const Matrix& symmetric);
Triplets entries_of(const Curvature& curvature);

Triplets diagonal_matrix(const Vector& diagonal);
/// With the size of each entry in place of its value.
Triplets magnitudes(Triplets matrix);
Matrix to_matrix(const Triplets& matrix, Index rows, Index columns);
Matrix to_symmetric_matrix(const Triplets& matrix, Index size);

}  // namespace talweg
