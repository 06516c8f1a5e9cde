// The nearest point within the bounds and any linear constraints, for steps at a given rate.
#pragma once

#include "solve/constrained/quadratic_program.hpp"

namespace talweg {

class Projection {
 public:
  explicit Projection(const Evaluator& evaluator);

  /// The squared distance has these weights, if any. If there is no such point, only the bounds
  /// hold.
  Vector of(Vector x, const Vector& weights = {});

 private:
  const Evaluator& evaluator_;
  std::optional<QuadraticProgram> program_;
  WorkingSet last_;
};

}  // namespace talweg
