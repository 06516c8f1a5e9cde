#include "verdict/mixtures.hpp"

#include <algorithm>

#include "support/random.hpp"

namespace talweg {
namespace {

/// Shortens the axes until the objective rises equally along them, so that units do not matter.
/// Two steps along each give the power of its rise.
Matrix balanced(Evaluator& evaluator, const Point& point, Matrix axes) {
  constexpr Index kMostAxes = 16;        // Each costs two evaluations a round.
  constexpr double kClearOfNoise = 100;  // The power is then known to a few hundredths.
  constexpr double kLeastPower = 0.4;    // A square root is the sharpest rise that people write.
  constexpr double kGreatestPower = 20;  // Anything steeper is an exponential.
  const auto rise = [&](const Vector& step) {
    return evaluator.evaluate(point.x + step, Need::value).value - point.value;
  };
  Vector rises = Vector::Constant(std::min(axes.cols(), kMostAxes), kInfinity);
  Vector powers(rises.size());
  for (Index k = 0; k < rises.size(); ++k) {
    const double near = rise(axes.col(k));
    powers(k) = std::log2(rise(2 * axes.col(k)) / near);
    const bool is_power_law = powers(k) > kLeastPower && powers(k) < kGreatestPower;
    if (near > kClearOfNoise * point.noise && is_power_law) rises(k) = near;
  }
  for (Index k = 0; k < rises.size(); ++k) {
    if (rises(k) < kInfinity) axes.col(k) *= std::pow(rises.minCoeff() / rises(k), 1 / powers(k));
  }
  return axes;
}

void add_random_mixtures(const Matrix& axes, int count, std::vector<Vector>& directions) {
  Random random(axes.cols());
  for (int i = 0; i < count; ++i) {
    Vector weights(axes.cols());
    for (double& weight : weights) weight = random.normal();
    directions.emplace_back(axes * weights);
  }
}

}  // namespace

std::vector<Vector> mixed_directions(Evaluator& evaluator, const Point& point, Matrix axes) {
  // An odd product falls along half of all directions, which a few random ones find.
  constexpr int kFewMixtures = 3;
  // An even one, such as -x^2*y^2 or -abs(x*y), may fall only near a diagonal. A descent ends on
  // such a point only if it began there or met a kink.
  constexpr int kMoreMixtures = 5;
  constexpr Index kMostPaired = 5;
  constexpr int kBalancingRounds = 3;  // The power of a rise changes with the length of the step.

  const bool needs_diagonals =
      evaluator.traits().may_have_kinks || !evaluator.path().has_left_start(point.x);
  std::vector<Vector> directions;
  if (needs_diagonals) {
    for (int round = 0; round < kBalancingRounds; ++round) axes = balanced(evaluator, point, axes);
    for (Index i = 0; i < std::min(axes.cols(), kMostPaired); ++i) {
      for (Index j = 0; j < i; ++j) {
        directions.emplace_back(axes.col(i) + axes.col(j));
        directions.emplace_back(axes.col(i) - axes.col(j));
      }
    }
  }
  add_random_mixtures(axes, needs_diagonals ? kMoreMixtures : kFewMixtures, directions);
  return directions;
}

}  // namespace talweg
