// All that defines a fit except its rows, so that groups and samples can share it.
#pragma once

#include <memory>

#include "fit/compiled_model.hpp"
#include "solve/solve.hpp"

namespace talweg {

struct Problem {
  /// Checks the options against the model. Throws InputError.
  Problem(const Model& fitted, const FitOptions& chosen, Monitor& shared_monitor);

  /// The same problem under the huber or cauchy loss of this scale; 0 gives the squared loss.
  [[nodiscard]] Problem with_loss_scale(double scale) const;

  [[nodiscard]] std::size_t size() const { return model.parameters.size(); }
  [[nodiscard]] Setting setting() const { return {box, model.parameters, monitor}; }
  [[nodiscard]] const CompiledModel& least_squares() const { return *squares; }
  [[nodiscard]] bool is_penalised() const { return options.l1 > 0 || options.l2 > 0; }

  /// Its one output is (prediction - response) / sigma.
  [[nodiscard]] const Program& residual() const;

  const Model& model;
  const FitOptions& options;
  Monitor& monitor;
  PartialStart given;
  Box box;
  Vector penalised;  ///< 1 for each parameter that --l1 and --l2 act on, and 0 for an intercept.
  double loss_scale = 0;
  bool one_of_many = false;  ///< Of thousands, so that digits without meaning are not worth a pass.
  std::shared_ptr<const CompiledModel> compiled;
  std::shared_ptr<const CompiledModel> squares;
};

}  // namespace talweg
