// A C++ function of one value as an objective.
#pragma once

#include "objective/box.hpp"
#include "objective/objective.hpp"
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

}  // namespace talweg
