#include "linalg/sparse_system.hpp"

#include <algorithm>
#include <numeric>

#include "support/parallel.hpp"
#include "support/random.hpp"

namespace talweg {
namespace {

/// Of each variable's own curvature, with 1 where it has none.
Vector sizes_on_diagonal(const SparseMatrix& matrix) {
  const auto sizes = matrix.diagonal().array().abs();
  return (sizes > kUnderflow).select(sizes, 1);
}

std::shared_ptr<const SparseSystem> with_shifts(std::shared_ptr<const SparseMatrix> matrix,
                                                Vector shifts) {
  std::optional<SparseCholesky> factor = SparseCholesky::of(*matrix, shifts);
  if (!factor) return nullptr;
  return std::make_shared<SparseSystem>(std::move(matrix), std::move(shifts), std::move(*factor));
}

}  // namespace

std::shared_ptr<const SparseSystem> SparseSystem::of(std::shared_ptr<const SparseMatrix> matrix,
                                                     const std::vector<Index>& live,
                                                     double least_shift, const Vector& damping) {
  const Vector sizes = sizes_on_diagonal(*matrix);
  Vector shifts = Vector::Constant(sizes.size(), kInfinity);
  for (const Index i : live)
    shifts(i) = least_shift * sizes(i) + (damping.size() > 0 ? damping(i) : 0);
  return with_shifts(std::move(matrix), std::move(shifts));
}

Vector SparseSystem::on_live(const Vector& all) const {
  return (shifts_.array() < kInfinity).select(all, 0);
}

Vector SparseSystem::solve(const Vector& right_side) const {
  return is_direct() ? factor_.solve(on_live(right_side))
                     : conjugate_gradients(on_live(right_side));
}

Vector SparseSystem::conjugate_gradients(Vector residual) const {
  constexpr double kTolerance = 1e-10;  // Of the residual; rounding allows little less.
  constexpr int kMostSteps = 2000;      // A graph that fills in is well connected, and needs few.
  const Vector shifts = on_live(shifts_);
  Vector x = Vector::Zero(residual.size());
  Vector direction = factor_.solve(residual);
  double square = residual.dot(direction);
  const double enough = kTolerance * kTolerance * square;
  for (int step = 0; step < kMostSteps && square > enough; ++step) {
    const Vector image = on_live(matrix_->times(direction)) + shifts.cwiseProduct(direction);
    const double curvature = direction.dot(image);
    if (!(curvature > 0)) return Vector::Constant(x.size(), kNaN);
    x += square / curvature * direction;
    residual -= square / curvature * image;
    const Vector preconditioned = factor_.solve(residual);
    const double last = std::exchange(square, residual.dot(preconditioned));
    direction = preconditioned + square / last * direction;
  }
  return x;
}

Vector SparseSystem::null_part(const Vector& move) const {
  const Vector live = on_live(move);
  // The two are equal. The first is cheaper, but conjugate gradients would have to resolve the
  // shift.
  return is_direct() ? solve(on_live(shifts_).cwiseProduct(live))
                     : Vector(live - solve(matrix_->times(live)));
}

Matrix SparseSystem::null_samples(Index count) const {
  const Vector units = sizes_on_diagonal(*matrix_).cwiseSqrt().cwiseInverse();
  Matrix samples(units.size(), count);
  parallel_for(count, [&](std::size_t k) {
    Random random(k);
    Vector move = units;
    for (double& entry : move) entry *= random.uniform(-1, 1) * std::sqrt(3);
    // Each pass leaves of a resolved direction the shift over its curvature.
    samples.col(static_cast<Index>(k)) = null_part(null_part(move));
  });
  return samples;
}

bool SparseSystem::shift_shows() const {
  // A sample keeps about the square of the shift's share. Of a null space it keeps less than this
  // once in 10^8 times.
  constexpr double kShows = 1e-8;
  return shift_shows_.get(sample_mutex_, [this] {
    const Vector lengths = sizes_on_diagonal(*matrix_).cwiseSqrt();
    Vector sample;
    run_isolated([&] { sample = null_samples(1); });
    return !(lengths.cwiseProduct(sample).norm() < kShows);
  });
}

std::shared_ptr<const SparseSystem> SparseSystem::unshifted() const {
  return with_shifts(matrix_, shifts_ - on_live(shifts_));
}

const std::vector<Index>& SparseSystem::dependent_variables() const {
  return dependent_.get(mutex_, [this] {
    constexpr Index kFirstSamples = 8;  // A rigid scene with a free scale has 7 dimensions.
    std::vector<Index> found;
    run_isolated(
        [&] { found = is_direct() ? dependent_by_pivots() : dependent_by_samples(kFirstSamples); });
    return found;
  });
}

// Under a larger shift the determinant grows by that factor for each eigenvalue that is zero, and
// hardly at all for the rest. It is the product of the pivots, and those that grow most are the
// dependent variables'.
std::vector<Index> SparseSystem::dependent_by_pivots() const {
  constexpr double kLarger = 3;
  if (!shift_shows()) return {};
  const std::optional<SparseCholesky> other = SparseCholesky::of(*matrix_, kLarger * shifts_);
  if (!other) return {};
  const Eigen::ArrayXd growth =
      (other->pivots().array() / factor_.pivots().array()).log() / std::log(kLarger);
  std::vector<Index> found(growth.size());
  std::iota(found.begin(), found.end(), 0);
  const auto nullity = std::clamp<Index>(std::lround(growth.sum()), 0, growth.size());
  std::ranges::partial_sort(found, found.begin() + nullity, std::greater(),
                            [&](Index i) { return std::pair(growth(i), i); });
  found.resize(nullity);
  return found;
}

// Gaussian elimination on the samples. If each shows a dimension there may be more, so the
// variables found are held, and twice as many samples are drawn.
std::vector<Index> SparseSystem::dependent_by_samples(Index count) const {
  constexpr double kLeastShare = 1e-5;  // Far above what conjugate gradients leave.
  constexpr Index kMostAtOnce = 64;     // Elimination costs the square of this for each variable.
  Matrix samples = sizes_on_diagonal(*matrix_).cwiseSqrt().asDiagonal() * null_samples(count);
  std::vector<Index> found;
  Index variable = 0;
  Index sample = 0;
  while (samples.allFinite() && samples.cwiseAbs().maxCoeff(&variable, &sample) > kLeastShare) {
    found.push_back(variable);
    samples -= (samples.col(sample) * samples.row(variable) / samples(variable, sample)).eval();
  }
  if (std::ssize(found) < count) return found;
  Vector shifts = shifts_;
  shifts(found).setConstant(kInfinity);
  if (const auto rest = with_shifts(matrix_, std::move(shifts)))
    std::ranges::copy(rest->dependent_by_samples(std::min(2 * count, kMostAtOnce)),
                      std::back_inserter(found));
  return found;
}

}  // namespace talweg
