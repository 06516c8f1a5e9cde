// How the steps at a rate that the user gave behave.
#pragma once

#include "solve/evaluator.hpp"

namespace talweg {

class RateWatch {
 public:
  /// Takes the start and each point after it. `is_step` is false where the verdict made the move.
  void record(const Point& point, bool is_step);

  /// The lowest point so far.
  [[nodiscard]] const Point& best() const { return best_; }

  /// Whether the objective has grown out of hand.
  [[nodiscard]] bool has_diverged(const Path& path, const Point& point) const;
  /// After a step that could not be evaluated: whether the steps were falling, not overshooting.
  [[nodiscard]] bool was_falling(const Evaluator& evaluator, const Point& point) const;
  /// Of a run that neither converged nor diverged. `remaining` is as in Verdict.
  [[nodiscard]] Pace pace(const Path& path, const Point& point, double remaining,
                          std::int64_t steps) const;

 private:
  Point best_;
  Vector last_gradient_;
  std::int64_t reversals_ = 0;  ///< How many steps in a row have turned the gradient round.
};

}  // namespace talweg
