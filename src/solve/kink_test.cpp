#include "solve/kink_test.hpp"

#include <algorithm>

namespace talweg {

// Lawson and Hanson's non-negative least squares for min |G w|^2 + (sum(w) - 1)^2, whose solution
// is a multiple of the weights that are wanted.
Vector shortest_in_hull(const Matrix& columns) {
  Matrix system(columns.rows() + 1, columns.cols());
  system << columns, Matrix::Ones(1, columns.cols());
  const Vector target = Vector::Unit(system.rows(), columns.rows());

  Vector weights = Vector::Zero(columns.cols());
  std::vector<Index> used;
  for (Index round = 0; round < 3 * columns.cols(); ++round) {
    Vector pull = system.transpose() * (target - system * weights);
    pull(used).setZero();
    Index entering = 0;
    if (pull.maxCoeff(&entering) <= 4 * kEpsilon) break;
    used.push_back(entering);
    while (!used.empty()) {
      const Vector wanted = solve_least_squares(system(Eigen::all, used), target);
      const Vector current = weights(used);
      const Vector room = (wanted.array() < 0).select(current.cwiseQuotient(current - wanted), 1);
      Index leaving = 0;
      const double fraction = room.minCoeff(&leaving);
      weights(used) = current + fraction * (wanted - current);
      if (fraction >= 1) break;
      weights(used[leaving]) = 0;
      used.erase(used.begin() + leaving);
    }
  }
  return columns * weights / weights.sum();
}

KinkTest test_kink(Terrain& terrain, const Point& point, double radius) {
  constexpr double kZero = 1e-7;
  constexpr Index kMostCells = 4'000'000;
  const Index size = point.x.size();
  const Index most_samples = std::min({3 * size + 20, Index{120}, 4 + kMostCells / size});
  const Vector sizes = terrain.positive_lengths(point.x);
  const auto downhill = [&](const Point& sample) -> Vector {
    return terrain.box().unblocked(point.x, -sample.gradient).cwiseProduct(sizes);
  };

  Matrix samples = downhill(point);
  while (samples.cols() <= most_samples) {
    // Each variable is judged against its own slopes, so a steep kink cannot hide a gentle slope.
    Vector units = samples.cwiseAbs().rowwise().maxCoeff();
    units = (units.array() > 1e-300).select(units.cwiseInverse(), 0);
    const Vector shortest = shortest_in_hull(units.asDiagonal() * samples);
    if (shortest.lpNorm<Eigen::Infinity>() <= kZero) return {.stationary = true};

    // For the step itself, the plain metric gives the larger fall.
    Vector direction = shortest_in_hull(samples / samples.cwiseAbs().maxCoeff());
    if (direction.lpNorm<Eigen::Infinity>() <= kZero || samples.cols() % 2 == 0) {
      direction = units.cwiseProduct(shortest);
    }
    direction *= radius / direction.lpNorm<Eigen::Infinity>();
    Point sample = terrain.evaluate(point.x + direction.cwiseProduct(sizes), Need::gradient);
    if (!sample.usable()) return {.met_edge = true};
    if (clearly_lower(sample, point)) return {.lower = std::move(sample)};
    if (sample.gradient == point.gradient && samples.cols() > 2) break;
    samples.conservativeResize(Eigen::NoChange, samples.cols() + 1);
    samples.rightCols(1) = downhill(sample);
  }
  return {};
}

}  // namespace talweg
