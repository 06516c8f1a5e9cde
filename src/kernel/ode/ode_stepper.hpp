// One step of a Runge-Kutta method, with the solution anywhere inside it.
#pragma once

#include <memory>

#include "kernel/ode/error_scales.hpp"

namespace talweg {

class OdeStepper {
 public:
  virtual ~OdeStepper() = default;

  /// The power of the step's length with which its error grows.
  [[nodiscard]] virtual int error_order() const = 0;
  /// What a step costs, in explicit ones.
  [[nodiscard]] virtual int cost() const = 0;

  /// Before the first step, and after a jump.
  virtual void restart(double time, const Augmented& y) = 0;
  /// Returns the error over what is allowed, which is infinite if the step has failed.
  virtual double attempt(double time, double length, const Augmented& from, Augmented& to) = 0;
  /// Inside the last step that was attempted, whose end is given again.
  virtual void interpolate(double time, const Augmented& to, Augmented& y) = 0;
  /// The next step will begin where that one ended.
  virtual void accept() = 0;
};

/// Explicit.
std::unique_ptr<OdeStepper> make_dormand_prince(Rates& rates, const ErrorScales& scales);
/// Implicit, for stiff systems.
std::unique_ptr<OdeStepper> make_radau(Rates& rates, const ErrorScales& scales);

}  // namespace talweg
