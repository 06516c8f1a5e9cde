#include "solve/covariance.hpp"

#include <algorithm>

#include "support/triangle.hpp"

namespace talweg {

InverseInformation invert_information(const Matrix& factor, const std::vector<Index>& free,
                                      double resolution) {
  const Vector lengths = column_norms(factor);
  if (std::ssize(free) == factor.cols() && is_triangle(factor) && lengths.minCoeff() > 1e-300) {
    InverseInformation inverse{inverse_of_triangle(factor), Vector(factor.cols()),
                               std::vector<bool>(factor.cols())};
    for (Index i = 0; i < factor.cols(); ++i)
      inverse.inflation(i) = length_of(lengths(i) * inverse.root.row(i));
    // No singular value is under the reciprocal of this, so none is near the resolution.
    if (inverse.inflation.norm() < 1e4) return inverse;
  }

  const Vector norms = lengths(free);
  const Vector units = (norms.array() > 1e-300).select(norms.cwiseInverse(), 0);
  const Spectrum spectrum = factor_spectrum(factor(Eigen::all, free) * units.asDiagonal());
  const double limit = free.empty() ? 0 : resolution * resolution * spectrum.values.maxCoeff();
  const Index nullity = (spectrum.values.array() <= limit).count();
  const Index rank = std::ssize(free) - nullity;
  const Matrix scaled_root = spectrum.vectors.rightCols(rank) *
                             spectrum.values.tail(rank).cwiseSqrt().cwiseInverse().asDiagonal();

  InverseInformation inverse{Matrix::Zero(factor.cols(), rank), Vector::Zero(factor.cols()),
                             std::vector<bool>(factor.cols())};
  for (Index k = 0; k < std::ssize(free); ++k) {
    inverse.root.row(free[k]) = units(k) * scaled_root.row(k);
    inverse.inflation(free[k]) = scaled_root.row(k).norm();
    // Rounding alone leaks this much of a well determined parameter into the null space.
    const double leak = std::max(1e-9, 10 * resolution * inverse.inflation(free[k]));
    inverse.undetermined[free[k]] =
        spectrum.vectors.row(k).head(nullity).norm() > std::min(leak, 1e-3);
  }
  return inverse;
}

}  // namespace talweg
