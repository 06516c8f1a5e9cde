// A formula without data as an objective.
#pragma once

#include <mutex>

#include "kernel/program.hpp"
#include "solve/objective.hpp"
#include "support/lazy.hpp"

namespace talweg {

/// The programs for a formula and its derivatives. Threads may share one.
class CompiledFormula {
 public:
  CompiledFormula(Graph graph, NodeId root, std::size_t variables);

  [[nodiscard]] const Objective::Traits& traits() const { return traits_; }

  [[nodiscard]] double value(const Vector& x) const;
  void evaluate(Point& point, Need need) const;

 private:
  [[nodiscard]] Matrix hessian(const Vector& x) const;

  Objective::Traits traits_;
  mutable std::mutex graph_mutex_;
  mutable Graph graph_;
  std::vector<NodeId> partials_;
  Program value_;
  Program gradient_;  ///< The partials, the value and its rounding error.
  Lazy<Program> hessian_;
};

class FormulaObjective final : public Objective {
 public:
  explicit FormulaObjective(const CompiledFormula& formula)
      : Objective(formula.traits()), formula_(formula) {}

 private:
  void compute(Point& point, Need need) override { formula_.evaluate(point, need); }

  const CompiledFormula& formula_;
};

}  // namespace talweg
