// C++ functions as objectives.
#pragma once

#include "solve/box.hpp"
#include "solve/objective.hpp"
#include "talweg/detail/callable.hpp"

namespace talweg {

class FunctionObjective final : public Objective {
 public:
  FunctionObjective(const detail::ScalarFunction& function, Index size, const Box& box);

 private:
  void compute(Point& point, Need need) override;

  const detail::ScalarFunction& function_;
  DiffOptions differences_;
};

/// Half the mean square of a function's outputs.
class SquaresObjective final : public Objective {
 public:
  SquaresObjective(const detail::VectorFunction& function, Index size, const Box& box);

  [[nodiscard]] double negligible_decrease(const Point& point) const override;

 private:
  void compute(Point& point, Need need) override;

  const detail::VectorFunction& function_;
  DiffOptions differences_;
  std::size_t rows_ = 0;
};

}  // namespace talweg
