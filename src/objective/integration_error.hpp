// What the error of solving differential equations does to one descent of a fit.
#pragma once

#include "objective/compiled_model.hpp"

namespace talweg {

class IntegrationError {
 public:
  IntegrationError(const CompiledModel& model, const RowSet& rows) : model_(model), rows_(rows) {}

  /// The relative error of a program in this form, which without equations is its rounding.
  [[nodiscard]] double epsilon(Program::Form form) const;
  /// Point::terms must be at least this, for that share of it to be the error that was measured.
  [[nodiscard]] double least_terms() const { return measured_ / epsilon(Program::Form::fast); }

  /// Measures the error of the fast form against the exact one, unless it has near this point. If
  /// it could shift the estimates, `form` becomes exact. Says whether it has changed.
  bool measure(const Point& point, Program::Form& form);

 private:
  const CompiledModel& model_;
  const RowSet& rows_;
  Vector measured_at_;
  double measured_ = 0;  ///< The root mean square in a residual, of the fast form.
};

}  // namespace talweg
