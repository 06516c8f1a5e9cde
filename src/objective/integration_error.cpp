#include "objective/integration_error.hpp"

#include "kernel/ode/row_solver.hpp"

namespace talweg {

// A step's error acts as a change in the parameters would, so the terms show how it is amplified.
double IntegrationError::epsilon(Program::Form form) const {
  return model_.equations() == nullptr ? kEpsilon
                                       : integration_tolerance(*model_.equations(), form);
}

bool IntegrationError::measure(const Point& point, Program::Form& form) {
  constexpr double kNear = 1e-2;       // Of each parameter.
  constexpr double kMostShift = 1e-3;  // In standard errors.
  if (model_.equations() == nullptr ||
      (measured_at_.size() > 0 &&
       ((point.x - measured_at_).array().abs() <= kNear * point.x.array().abs()).all()))
    return false;
  measured_at_ = point.x;
  const Vector inputs = model_.inputs(point.x, CompiledModel::Order::value);
  const double squares = rows_.sum(model_.integration_error(), as_span(inputs), {}).squares;
  if (!std::isfinite(squares)) return false;
  measured_ = std::sqrt(squares / static_cast<double>(rows_.count()));
  // Errors e in the residuals shift the estimates by at most |e| / sigma standard errors.
  const bool matters = squares > kMostShift * kMostShift * 2 * model_.scale_of(point.value);
  return matters && std::exchange(form, Program::Form::exact) != Program::Form::exact;
}

}  // namespace talweg
