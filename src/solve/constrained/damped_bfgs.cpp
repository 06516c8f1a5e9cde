#include "solve/constrained/damped_bfgs.hpp"

#include <utility>

namespace talweg {

// Powell's damping keeps the matrix positive definite (Nocedal and Wright, procedure 18.2).
void DampedBfgs::update(const Vector& move, Vector change) {
  constexpr double kLeastShare = 0.2;
  const double seen = move.dot(change);
  // The first matrix is a guess, which the first move puts to scale (Shanno and Phua, 1978).
  if (std::exchange(is_first_, false) && seen > 0) matrix_ *= seen / move.dot(matrix_ * move);
  const Vector expected_change = matrix_ * move;
  const double expected = move.dot(expected_change);
  if (!(expected > kUnderflow) || !all_finite(change)) return;
  if (seen < kLeastShare * expected) {
    const double share = (1 - kLeastShare) * expected / (expected - seen);
    change = share * change + (1 - share) * expected_change;
  }
  matrix_ += change / move.dot(change) * change.transpose() -
             expected_change / expected * expected_change.transpose();
}

}  // namespace talweg
