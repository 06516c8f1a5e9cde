#include "solve/constrained/projection.hpp"

namespace talweg {

Projection::Projection(const Evaluator& evaluator) : evaluator_(evaluator) {
  if (evaluator.is_constrained()) last_ = program_.emplace(evaluator).least_working_set();
}

Vector Projection::of(Vector x, const Vector& weights) {
  constexpr int kMostChanges = 1000;
  // The first is rounded at the size of x, which may be far outside.
  constexpr int kMostProjections = 3;
  for (int k = 0; program_ && all_finite(x) && k < kMostProjections; ++k) {
    Point point{.x = x};
    point.constraints = evaluator_.constraints().values_and_slopes(x, evaluator_.box());
    if (evaluator_.box().project(x) == x && is_feasible(evaluator_, point)) break;
    const Triplets metric = diagonal_matrix(weights.size() > 0 ? weights : Vector::Ones(x.size()));
    std::optional<QuadraticStep> step =
        program_->solve({point, Vector::Zero(x.size()), metric, Units(evaluator_, point, metric)},
                        {.working_set = last_, .most_changes = kMostChanges});
    if (!step) break;
    last_ = std::move(step->working_set);
    x = std::move(step->x);
  }
  return evaluator_.box().project(std::move(x));
}

}  // namespace talweg
