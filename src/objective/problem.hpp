// All that defines a fit except its rows, so that groups and samples can share it.
#pragma once

#include <memory>

#include "model/policy.hpp"
#include "objective/box.hpp"
#include "objective/compiled_model.hpp"
#include "support/monitor.hpp"

namespace talweg {

struct Problem {
  /// Checks the options against the model. Throws InputError.
  Problem(const Model& fitted, const FitOptions& chosen, Monitor& shared_monitor);

  /// The same problem with this scale of its robust loss; 0 gives the squared loss.
  [[nodiscard]] Problem with_loss_scale(double scale) const;

  [[nodiscard]] std::size_t size() const { return model.parameters.size(); }
  [[nodiscard]] const LossFunction& loss() const { return loss_function(options.loss); }
  [[nodiscard]] bool is_penalised() const { return options.l1 > 0 || options.l2 > 0; }
  /// Not before a robust loss has its scale.
  [[nodiscard]] bool discounts_outliers() const { return loss().is_robust() && loss_scale > 0; }
  [[nodiscard]] bool is_convex() const { return compiled->is_linear() && loss().is_convex; }

  [[nodiscard]] Policy policy_for(std::size_t rows) const;

  /// Its one output is (prediction - response) / sigma.
  [[nodiscard]] const Program& residual() const;

  const Model& model;
  const FitOptions& options;
  Monitor& monitor;
  PartialStart given;
  Box box;
  std::vector<bool> is_shared;  ///< By the groups.
  Vector penalised;  ///< 1 for each parameter that the penalties act on, and 0 for an intercept.
  double loss_scale = 0;
  bool is_one_of_many = false;                    ///< As in PolicyInputs.
  std::shared_ptr<const CompiledModel> compiled;  ///< Under the problem's loss.
  std::shared_ptr<const CompiledModel> squares;   ///< Under the squared loss.
};

}  // namespace talweg
