// How far a point is from meeting the constraints, as something to minimise: half the sum of the
// squares of the violations, each in its constraint's unit.
#pragma once

#include "linalg/sparse_gram.hpp"
#include "objective/constraints.hpp"

namespace talweg {

class Violation final : public Objective {
 public:
  /// `at_start` shows how the constraints couple the variables.
  Violation(const Constraints& constraints, const Box& box, const Vector& units,
            const Point& at_start);

 private:
  void compute(Point& point, Need need) override;
  [[nodiscard]] Curvature sparse_factor(const Triplets& slopes);

  const Constraints& constraints_;
  const Box& box_;
  Vector weights_;
  std::optional<SparseGram> gram_;
};

}  // namespace talweg
