// A separable formula as an objective with a sparse Hessian.
#pragma once

#include "objective/element_sum.hpp"
#include "objective/objective.hpp"
#include "objective/separable_formula.hpp"

namespace talweg {

/// The programs for each form. Threads may share one.
class CompiledElements {
 public:
  explicit CompiledElements(SeparableFormula formula);
  CompiledElements(const CompiledElements&) = delete;
  CompiledElements& operator=(const CompiledElements&) = delete;
  ~CompiledElements() = default;

  /// It must not outlive this.
  [[nodiscard]] std::unique_ptr<Objective> objective() const;
  void evaluate(Point& point, Need need) const;
  [[nodiscard]] bool saturates_at(const Vector& x) const;

 private:
  [[nodiscard]] std::vector<const ElementProgram*> programs_for(ElementSum::Order order) const;
  [[nodiscard]] std::vector<double> with_constants(const Vector& x) const;

  SeparableFormula formula_;
  Objective::Traits traits_;
  ElementSum sum_;
  std::array<std::vector<ElementProgram>, 3> programs_;  ///< For each ElementSum::Order.
};

}  // namespace talweg
