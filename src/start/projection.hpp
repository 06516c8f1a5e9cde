// Variable projection (Golub and Pereyra, 1973): the linear parameters are solved for exactly, so
// that a search has only the others to find.
#pragma once

#include "objective/box.hpp"
#include "objective/fit_objective.hpp"

namespace talweg {

inline std::vector<bool> complement(std::vector<bool> flags) {
  flags.flip();
  return flags;
}

/// A least-squares model with its parameters split in two. Threads may share one.
struct SeparableModel {
  SeparableModel(const Model& model, const CompiledModel& least_squares, const Box& bounds);

  std::vector<bool>
      is_nuisance;  ///< These count as nonlinear, and least squares leaves them alone.
  std::vector<bool> is_linear;
  std::vector<Index> linear;
  std::vector<Index> nonlinear;
  const CompiledModel& whole;
  std::unique_ptr<CompiledModel> basis;  ///< Differentiated by the linear parameters only.
  const Box& box;
};

/// The mean squared loss as a function of the nonlinear parameters alone.
class ProjectedObjective final : public Objective {
 public:
  ProjectedObjective(const SeparableModel& model, const FitRows& data);

  /// Sets the linear parameters of x to their best values. Returns the objective there, with an
  /// error of some rounding units of the response's square; infinity if it cannot be evaluated.
  double solve_linear(Vector& x);

  /// All parameters, given the nonlinear ones.
  Vector expand(const Vector& nonlinear);

 private:
  void compute(Point& point, Need need) override;

  const SeparableModel& model_;
  const FitRows& data_;
  FitObjective whole_;
  CompiledModel::Caller caller_;
};

}  // namespace talweg
