#include "linalg/inverse.hpp"

#include <algorithm>

#include "linalg/decomposition.hpp"
#include "linalg/triangle.hpp"

namespace talweg {
namespace {

/// The inverse of a plain triangle, if that is so well conditioned that no direction is in doubt.
std::optional<Inverse> invert_triangle(const Matrix& factor, const Vector& lengths) {
  // No scaled singular value is under the reciprocal of this, which is far above any resolution.
  constexpr double kWellConditioned = 1e4;
  if (!is_triangle(factor) || !(lengths.minCoeff() > kUnderflow)) return std::nullopt;
  const Index size = factor.cols();
  Inverse inverse{{inverse_of_triangle(factor)}, size, Vector(size), std::vector<bool>(size)};
  for (Index i = 0; i < size; ++i)
    inverse.inflation(i) = length_of(lengths(i) * inverse.root.common.row(i));
  return inverse.inflation.norm() < kWellConditioned ? std::optional(std::move(inverse))
                                                     : std::nullopt;
}

/// Whether a variable with this share of the null space is more than rounding error in it.
bool is_in_null_space(double share, double inflation, double resolution) {
  // Rounding leaks about resolution * inflation of a well determined variable into the null space.
  constexpr double kMargin = 10;
  constexpr double kSureShare = 1e-3;
  return share > std::min(kMargin * resolution * std::max(inflation, 1.0), kSureShare);
}

/// A generalised inverse: one variable is held for each dimension of the null space. What the data
/// determine has the same variance whichever those are.
Inverse invert_sparse(const Curvature& factor, const std::vector<Index>& free) {
  constexpr Index kSamples = 4;  // One alone may leave some variable all but unmoved, by chance.
  constexpr double kLeastShare = 1e-6;  // Rounding leaves under 1e-8 of a resolved direction.
  Inverse inverse{.rank = std::ssize(free),
                  .inflation = Vector::Zero(factor.size()),
                  .undetermined = std::vector<bool>(factor.size())};
  std::shared_ptr<const SparseSystem> system = factor.undamped(free);
  if (!system) return inverse;
  const Vector lengths = factor.root_diagonal();
  if (std::vector<Index> dependent = system->dependent_variables(); !dependent.empty()) {
    inverse.rank = system->rank();
    inverse.null_directions = system->null_samples(kSamples);
    for (const Index i : free) {
      const double share = inverse.null_directions.row(i).norm() * lengths(i);
      inverse.undetermined[i] = share > kLeastShare || !(lengths(i) > kUnderflow);
    }
    std::ranges::sort(dependent);
    std::vector<Index> rest;
    std::ranges::set_difference(free, dependent, std::back_inserter(rest));
    system = factor.undamped(rest);
    if (!system) return inverse;
  }
  if (system->shift_shows()) {
    if (auto exact = system->unshifted()) system = std::move(exact);
  }
  inverse.root.sparse = std::make_shared<SparseInverse>(system);
  for (const Index i : free) inverse.inflation(i) = inverse.root.row_length(i) * lengths(i);
  return inverse;
}

/// The moves of the free variables that are orthogonal to some normals.
struct TangentSpace {
  TangentSpace(const Curvature& curvature, const Matrix& normals, const std::vector<Index>& free) {
    // Normals that differ by less are one, stated twice. Differences keep about ten digits.
    constexpr double kSameNormal = 1e-9;
    constexpr double kPinned = 1e-13;  // What rounding leaves of a row of zeros in a unit basis.
    const Vector lengths = curvature.root_diagonal();
    units = (lengths.array() > kUnderflow).select(lengths.cwiseInverse(), 1);
    Matrix scaled = (normals * units.asDiagonal())(kAll, free);
    for (auto normal : scaled.rowwise()) normal.stableNormalize();
    basis = Matrix::Zero(units.size(), 0);
    if (free.empty()) return;
    const Spectrum spectrum = factor_spectrum(triangular_factor(scaled));
    const Index count = (spectrum.values.array() < kSameNormal * kSameNormal).count();
    basis = Matrix::Zero(units.size(), count);
    basis(free, kAll) = spectrum.vectors.leftCols(count);
    for (auto row : basis.rowwise()) {
      if (row.norm() < kPinned) row.setZero();
    }
  }

  Vector units;  ///< In which each variable has curvature 1.
  Matrix basis;  ///< Orthonormal in those.
};

}  // namespace

InverseRoot& InverseRoot::operator*=(double factor) {
  common *= factor;
  own *= factor;
  scale *= factor;
  return *this;
}

double InverseRoot::row_length(Index variable) const {
  if (sparse) return scale * std::sqrt(sparse->entry(variable, variable).value_or(kNaN));
  const Index own_row = variable - (common.rows() - own.rows());
  const double length = length_of(common.row(variable));
  return own_row < 0 ? length : std::hypot(length, length_of(own.row(own_row)));
}

double InverseRoot::length_of_sum(const std::vector<Index>& variables,
                                  const Vector& weights) const {
  if (!sparse) return length_of(rows(variables).transpose() * weights);
  return scale * std::sqrt(std::max(sparse->quadratic_form(variables, weights), 0.0));
}

Vector InverseRoot::column(Index variable) const {
  if (sparse) return scale * scale * sparse->column(variable);
  Vector entries = common * common.row(variable).transpose();
  const Index border = common.rows() - own.rows();
  if (variable < border) return entries;
  const Index first = variable - border - (variable - border) % own.cols();
  entries.segment(border + first, own.cols()) +=
      own.middleRows(first, own.cols()) * own.row(variable - border).transpose();
  return entries;
}

Matrix InverseRoot::dense() const {
  Matrix all = Matrix::Zero(common.rows(), common.cols() + own.rows());
  all.leftCols(common.cols()) = common;
  auto corner = all.bottomRightCorner(own.rows(), own.rows());
  for (Index first = 0; first < own.rows(); first += own.cols())
    corner.block(first, first, own.cols(), own.cols()) = own.middleRows(first, own.cols());
  return all;
}

Matrix InverseRoot::rows(const std::vector<Index>& variables) const {
  const Index border = common.rows() - own.rows();
  Matrix chosen = Matrix::Zero(std::ssize(variables), common.cols() + own.cols());
  for (Index k = 0; k < chosen.rows(); ++k) {
    chosen.row(k).head(common.cols()) = common.row(variables[k]);
    if (variables[k] >= border) chosen.row(k).tail(own.cols()) = own.row(variables[k] - border);
  }
  return chosen;
}

Inverse invert(const Curvature& factor, const std::vector<Index>& free, double resolution) {
  if (factor.is_sparse()) return invert_sparse(factor, free);
  const Vector lengths = factor.root_diagonal();
  if (factor.is_dense() && std::ssize(free) == factor.size()) {
    if (std::optional<Inverse> inverse = invert_triangle(factor.border(), lengths))
      return std::move(*inverse);
  }
  const Vector units = (lengths.array() > kUnderflow).select(lengths.cwiseInverse(), 1);
  const Decomposition parts(factor, units, free, {resolution * resolution});
  const Index nullity = parts.first_positive();
  const Index resolved = parts.curvatures.size() - nullity;
  const Index each = factor.block_size();

  Inverse inverse{{parts.directions.rightCols(resolved) *
                       parts.curvatures.tail(resolved).cwiseSqrt().cwiseInverse().asDiagonal(),
                   parts.own_directions},
                  parts.rank(),
                  Vector::Zero(factor.size()),
                  std::vector<bool>(factor.size()),
                  parts.directions.leftCols(nullity)};
  Vector null_shares = (units.cwiseInverse().asDiagonal() * parts.directions.leftCols(nullity))
                           .rowwise()
                           .squaredNorm();
  for (Index k = 0; k < parts.own_curvatures.size(); ++k) {
    const Index first = k - k % each;
    auto direction = inverse.root.own.col(k % each).segment(first, each);
    const double curvature = parts.own_curvatures(k);
    if (curvature == 0) {
      const auto in_block = Eigen::seqN(factor.border_size() + first, each);
      null_shares(in_block) += direction.cwiseQuotient(units(in_block)).cwiseAbs2();
    }
    direction *= curvature > 0 ? 1 / std::sqrt(curvature) : 0;
  }
  for (const Index i : free) {
    inverse.inflation(i) = inverse.root.row_length(i) / units(i);
    inverse.undetermined[i] =
        is_in_null_space(std::sqrt(null_shares(i)), inverse.inflation(i), resolution);
  }
  return inverse;
}

Inverse invert_along(const Curvature& factor, const Matrix& normals, const std::vector<Index>& free,
                     double resolution) {
  const TangentSpace tangents(factor, normals, free);
  const Index size = factor.size();
  Inverse inverse{{Matrix::Zero(size, 1)}, 0, Vector::Zero(size), std::vector<bool>(size)};
  if (tangents.basis.cols() == 0) return inverse;
  const Spectrum spectrum = factor_spectrum(
      triangular_factor(factor.border() * tangents.units.asDiagonal() * tangents.basis));
  const Matrix directions = tangents.basis * spectrum.vectors;
  inverse.rank = (spectrum.values.array() > resolution * resolution).count();
  const auto null_directions = directions.leftCols(directions.cols() - inverse.rank);
  inverse.null_directions = tangents.units.asDiagonal() * null_directions;
  const Matrix root = directions.rightCols(inverse.rank) *
                      spectrum.values.tail(inverse.rank).cwiseSqrt().cwiseInverse().asDiagonal();
  if (inverse.rank > 0) inverse.root.common = tangents.units.asDiagonal() * root;
  for (const Index i : free) {
    inverse.inflation(i) = root.row(i).norm();
    inverse.undetermined[i] =
        is_in_null_space(null_directions.row(i).norm(), inverse.inflation(i), resolution);
  }
  return inverse;
}

Curvature positive_across(const Curvature& hessian, const Matrix& normals,
                          const std::vector<Index>& free) {
  const TangentSpace tangents(hessian, normals, free);
  const Matrix along = tangents.basis * tangents.basis.transpose();
  const Matrix scaled =
      tangents.units.asDiagonal() * hessian.border() * tangents.units.asDiagonal();
  const Matrix kept = along * scaled * along + Matrix::Identity(along.rows(), along.rows()) - along;
  const Vector lengths = tangents.units.cwiseInverse();
  return {Curvature::Form::hessian, lengths.asDiagonal() * kept * lengths.asDiagonal()};
}

}  // namespace talweg
