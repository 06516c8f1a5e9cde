// What the error of solving differential equations does to one descent of a fit.
#pragma once

#include "objective/compiled_model.hpp"

namespace talweg {

class IntegrationError {
 public:
  IntegrationError(const CompiledModel& model, const RowSet& rows) : model_(model), rows_(rows) {}

  /// As Point::terms, which is given for rounding alone: terms so large that their rounding is the
  /// error of a program in this form.
  [[nodiscard]] double widened(double terms, Program::Form form) const;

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
