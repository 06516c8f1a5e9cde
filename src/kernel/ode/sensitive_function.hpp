// A function of a system's states and inputs, which carries their sensitivities by the chain rule.
#pragma once

#include "formula/ode_system.hpp"
#include "kernel/program.hpp"

namespace talweg {

/// Which derivatives a solution is to have. An augmented vector holds `width` numbers for each
/// state: its value, its slope by each varied input, and the lower triangle of its second
/// derivatives by rows.
struct Sensitivities {
  std::vector<std::size_t> varied;  ///< Inputs, ascending.
  int order = 0;

  [[nodiscard]] std::size_t width() const {
    return place_of_pair(order == 2 ? varied.size() : 0, 0);
  }
  /// For places i >= j among `varied`.
  [[nodiscard]] std::size_t place_of_pair(std::size_t i, std::size_t j) const {
    return 1 + varied.size() + i * (i + 1) / 2 + j;
  }
  [[nodiscard]] std::size_t place_of(const SolutionPart& part) const;
};

class SensitiveFunction {
 public:
  /// `graph` is the system's, with any further nodes and with further variables after the modes.
  SensitiveFunction(const OdeSystem& system, Graph graph, std::span<const NodeId> roots,
                    const Sensitivities& wanted);

  /// One for each thread.
  class Runner {
   public:
    explicit Runner(const SensitiveFunction& function) : function_(function) {}

    void set_inputs(std::span<const double> inputs);
    /// Runs the program alone. The states are `stride` apart, and `others` begins with the time.
    void run(const double* states, std::size_t stride, std::span<const double> others);
    /// After `run`.
    [[nodiscard]] double value(std::size_t root) const {
      return registers_[function_.values_[root]];
    }
    /// After `run`, at order 1 or 2: calls `visit(root, state, slope)` for each that may not be 0.
    template <class Visit>
    void for_each_slope(const Visit& visit) const {
      for (const Slope& slope : function_.by_state_)
        visit(slope.root, slope.variable, registers_[slope.place]);
    }

    /// Both vectors are augmented.
    void evaluate(const double* states, std::span<const double> others, double* result);

   private:
    void add_curvature(const double* states, double* result);

    const SensitiveFunction& function_;
    std::vector<double> registers_;
  };

 private:
  /// Its variable is a state, or else a place among the varied inputs.
  struct Slope {
    std::uint32_t root;
    std::uint32_t variable;
    Register place;
  };
  /// Its variables count the states and then the varied inputs.
  struct Bend {
    std::uint32_t root;
    std::uint32_t first;
    std::uint32_t second;
    Register place;
  };

  std::size_t state_count_;
  std::size_t varied_count_;
  std::size_t width_;
  Program program_;
  std::vector<Register> values_;
  std::vector<Slope> by_state_;
  std::vector<Slope> by_input_;
  std::vector<Bend> bends_;
  std::vector<double> unit_vectors_;  ///< The slopes of the varied inputs themselves.
};

}  // namespace talweg
