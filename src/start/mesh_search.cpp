#include "start/mesh_search.hpp"

#include <algorithm>

namespace talweg {

Vector search_mesh(const Problem& problem, const SeparableModel& separable, const Rows& rows,
                   Vector x, Random& random, Work& work) {
  // A given direction and side come up in 1 of 24 steps, and the row that is 5 away in 1 of 25.
  constexpr std::int64_t kPatiencePerPair = 750;
  constexpr std::int64_t kMostPatience = 6000;
  constexpr double kLeastGain = 1e-9;  // One row is worth far more, and rounding far less.
  if (problem.model.predictor_columns.empty()) return x;
  const LocalRows local(rows);
  const FitRows squares(*problem.squares, local, {});
  const FitRows losses(*problem.compiled, local, {});
  ProjectedObjective projection(separable, squares);
  FitObjective loss(*problem.compiled, losses);

  const Point start = loss.evaluate(x, Need::factor);
  std::vector<Index> edges = separable.nonlinear;
  std::erase_if(edges, [&](Index i) { return !start.usable() || start.factor.responds_to(i); });
  const auto places = rows.column(problem.model.predictor_columns.front());
  const auto [low, high] = std::minmax_element(places.begin(), places.end());
  const double range = *high - *low;
  const std::int64_t patience =
      range > 0 ? std::min(kPatiencePerPair * std::ssize(edges) * std::ssize(edges), kMostPatience)
                : 0;

  double least = start.value;
  for (std::int64_t idle = 0; idle < patience; ++idle) {
    if (!problem.monitor.between_evaluations(loss.work().evaluations, /*expensive=*/true)) break;
    // From a quarter of a row's spacing to a quarter of the range.
    const double step = random.log_uniform(range / static_cast<double>(4 * rows.count), range / 4);
    Vector trial = x;
    // Two parameters make an edge, and are usually named together. Each moves by -2 to 2
    // steps, which lets a centre and a width keep one side in place.
    const std::size_t first = random.below(edges.size());
    for (const std::size_t k : {first, (first + 1) % edges.size()})
      trial(edges[k]) += step * (static_cast<double>(random.below(5)) - 2);
    trial = problem.box.project(std::move(trial));
    if (!std::isfinite(projection.solve_linear(trial))) continue;
    const double value = loss.evaluate(trial, Need::value).value;
    if (!(value < least * (1 - kLeastGain))) continue;
    x = std::move(trial);
    least = value;
    idle = 0;
  }
  work += loss.work();
  work += projection.work();
  return x;
}

}  // namespace talweg
