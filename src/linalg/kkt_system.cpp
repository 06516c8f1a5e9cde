#include "linalg/kkt_system.hpp"

#include <array>

namespace talweg {

// Ruiz (2001). Each sweep takes the root of what is left of a row's size.
void KktSystem::equilibrate() {
  constexpr int kSweeps = 3;
  Vector factors = Vector::Ones(scales_.size());
  Vector largest(scales_.size());
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    largest.setZero();
    for (const auto& [row, column, value] : entries_) {
      const double size = std::abs(value) * factors(row) * factors(column);
      largest(row) = std::max(largest(row), size);
      largest(column) = std::max(largest(column), size);
    }
    // Without a branch, this is vectorised.
    largest.array() += (largest.array() <= kUnderflow).cast<double>();
    factors.array() /= largest.array().sqrt();
  }
  for (auto& [row, column, value] : entries_) value *= factors(row) * factors(column);
  scales_.array() *= factors.array();
}

bool KktSystem::factor(const Triplets& hessian, const Triplets& jacobian, Index variables,
                       const Vector& diagonal, const Vector& scales) {
  const auto size = static_cast<SparseIndex>(diagonal.size());
  const auto first_row = static_cast<SparseIndex>(variables);
  scales_ = diagonal.array().isInf().select(0, scales);
  entries_.clear();
  entries_.reserve(size + jacobian.size() + hessian.size());
  // A scale of 0 wins over an infinite slope.
  const auto add = [&](SparseIndex row, SparseIndex column, double value) {
    const bool is_live = scales_(row) != 0 && scales_(column) != 0;
    entries_.push_back({row, column, is_live ? scales_(row) * value * scales_(column) : 0});
  };
  for (SparseIndex i = 0; i < size; ++i) add(i, i, i < first_row ? diagonal(i) : -diagonal(i));
  for (const auto& [row, column, value] : jacobian) add(first_row + row, column, value);
  for (const auto& [row, column, value] : hessian) add(row, column, value);
  equilibrate();

  // Redundant constraints make the matrix singular, and a shift outweighs the rounding of their
  // pivots. Too few negative eigenvalues show that it did not.
  constexpr std::array kShifts{kLeastShift, 1e-10, 1e-7};
  const Index rows = size - first_row;
  const Vector own = Vector::NullaryExpr(size, [this](Index i) { return entries_[i].value; });
  for (const double shift : kShifts) {
    shifts_ = Vector::Zero(size);
    shifts_.tail(rows).setConstant(-shift);
    for (SparseIndex i = 0; i < size; ++i) {
      if (scales_(i) == 0) shifts_(i) = i < first_row ? 1 : -1;
      entries_[i].value = own(i) + shifts_(i);
    }
    const Index negative = factor_.factor(size, entries_).value_or(size + 1);
    if (negative >= rows) return negative == rows;
  }
  return false;
}

// Iterative refinement takes the shifts out again, and the errors of a lax pivot.
Vector KktSystem::solve(const Vector& right_side, double residual_share) const {
  constexpr int kMostRefinements = 5;
  const Vector right = (scales_.array() != 0).select(scales_.cwiseProduct(right_side), 0);
  const auto residual_of = [&](const Vector& x) -> Vector {
    return right - symmetric_times(entries_, x) + shifts_.cwiseProduct(x);
  };
  Vector x = factor_.solve(right);
  Vector residual = residual_of(x);
  for (int k = 0; k < kMostRefinements && residual.norm() > residual_share * right.norm(); ++k) {
    Vector refined = x + factor_.solve(residual);
    Vector left = residual_of(refined);
    if (!(left.norm() < residual.norm() / 2)) break;
    x = std::move(refined);
    residual = std::move(left);
  }
  return scales_.cwiseProduct(x);
}

}  // namespace talweg
