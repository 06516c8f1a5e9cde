#include "linalg/hessian_factor.hpp"

namespace talweg {
namespace {

struct SymmetricRoot {
  Matrix root;     ///< R, with R'R the matrix.
  Matrix inverse;  ///< The pseudo-inverse of R'.
};

/// `units` scale the Hessian's diagonal to 1, and are 0 for a variable that is left out.
SymmetricRoot root_of(const Matrix& symmetric, const Vector& units, double least_curvature) {
  const Matrix scaled = units.asDiagonal() * symmetric * units.asDiagonal();
  const Spectrum spectrum = symmetric_spectrum(scaled.array().isFinite().select(scaled, 0));
  const auto is_positive = spectrum.values.array() > least_curvature;
  const Vector roots = is_positive.select(spectrum.values.cwiseSqrt(), 0);
  const Vector lengths = (units.array() > 0).select(units.cwiseInverse(), 0);
  const Vector reciprocals = is_positive.select(roots.cwiseInverse(), 0);
  return {roots.asDiagonal() * spectrum.vectors.transpose() * lengths.asDiagonal(),
          reciprocals.asDiagonal() * spectrum.vectors.transpose() * units.asDiagonal()};
}

}  // namespace

// Block Cholesky: each block is eliminated, and the border's Schur complement is left.
Curvature factor_of_hessian(const Curvature& hessian, const std::vector<Index>& free,
                            double least_curvature) {
  const Vector lengths = hessian.root_diagonal();
  Vector units = Vector::Zero(hessian.size());
  for (const Index i : free) units(i) = lengths(i) > kUnderflow ? 1 / lengths(i) : 0;
  const Index border = hessian.border_size();
  const Index each = hessian.block_size();
  const Vector is_kept = (units.head(border).array() > 0).cast<double>();

  Matrix complement = hessian.border();
  Matrix blocks(hessian.block_count() * each, each + border);
  for (Index b = 0; b < hessian.block_count(); ++b) {
    const SymmetricRoot own =
        root_of(hessian.block(b), units.segment(border + b * each, each), least_curvature);
    const Matrix coupling = own.inverse * hessian.coupling(b) * is_kept.asDiagonal();
    blocks.middleRows(b * each, each) << own.root, coupling;
    complement -= coupling.transpose() * coupling;
  }
  return {Curvature::Form::factor, root_of(complement, units.head(border), least_curvature).root,
          std::move(blocks)};
}

}  // namespace talweg
