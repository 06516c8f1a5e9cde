// The right side of a system along one trajectory, with the modes that it is in.
#pragma once

#include "kernel/ode/compiled_system.hpp"
#include "support/linear_algebra.hpp"

namespace talweg {

/// The states with their sensitivities, as Sensitivities describes.
using Augmented = std::vector<double>;

class Rates {
 public:
  explicit Rates(const CompiledSystem& system);

  [[nodiscard]] const CompiledSystem& system() const { return system_; }
  [[nodiscard]] std::size_t size() const { return system_.state_count * width_; }

  /// Returns the initial time, and puts the modes as they are then.
  double begin(std::span<const double> inputs, Augmented& initial);

  void evaluate(double time, const double* y, double* rates) {
    others_[0] = time;
    rates_.evaluate(y, others_, rates);
  }
  /// Of the states' rates by the states. A slope that is not finite counts as 0.
  const Matrix& jacobian(double time, const Augmented& y);

  /// The first switch whose mode is not what it should be.
  std::optional<std::size_t> due_switch(double time, const Augmented& y);
  /// Of a switch, as `due_switch` last saw it.
  [[nodiscard]] double level(std::size_t number) const {
    return switches_.value(system_.switch_count + number);
  }
  [[nodiscard]] double size_of_level(std::size_t number) const {
    return switches_.value(2 * system_.switch_count + number);
  }
  /// Changes a switch's mode, with those that follow from it, and makes the sensitivities jump.
  void pass_switch(std::size_t number, double time, Augmented& y);

  /// How a switch's level changes in one of Euler's steps of this length, in the present modes.
  double change_of_level(std::size_t number, double time, const Augmented& y, double length);

 private:
  [[nodiscard]] std::span<double> modes() {
    return std::span(others_).subspan(1, system_.switch_count);
  }
  [[nodiscard]] std::vector<double> due_modes(const Augmented& y);

  const CompiledSystem& system_;
  std::size_t width_;
  SensitiveFunction::Runner rates_;
  SensitiveFunction::Runner slopes_;
  SensitiveFunction::Runner initial_;
  SensitiveFunction::Runner switches_;
  std::optional<SensitiveFunction::Runner> jump_;
  std::vector<double> others_;  ///< As in CompiledSystem.
  Matrix jacobian_;
};

}  // namespace talweg
