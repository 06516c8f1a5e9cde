// Reads the statements dC/dt = ... and C(0) = ... of a model.
#pragma once

#include "formula/expansion.hpp"
#include "formula/ode_system.hpp"

namespace talweg {

class EquationReader {
 public:
  /// It takes its own out of the statements. Throws InputError, as the rest do.
  EquationReader(std::string_view text, std::vector<Statement>& statements);

  [[nodiscard]] bool empty() const { return states_.empty(); }

  /// Gives the formula its equations, and defines each state as their solution. The other
  /// definitions must be known to the expansion, and not yet used.
  void define_states(Expansion& expansion, Formula& formula) const;

  /// Left of a '~', a state's name is that of the column which measures it, as in N ~ N.
  void read_states_as_columns(Expression& response) const;

 private:
  struct State {
    std::string name;
    Statement rate;
    std::optional<Statement> initial;
  };

  void add_rate(Statement statement);
  void add_initial_value(State& state, Statement statement);
  [[nodiscard]] State* state_called_by(const Statement& statement);
  void refuse_what_is_left(std::span<const Statement> statements) const;
  [[nodiscard]] NodeId initial_time(Expansion& expansion) const;
  void check_initial_values(const OdeSystem& system) const;

  std::string_view text_;
  std::vector<State> states_;
  Postfix time_{};  ///< The t of dt.
};

}  // namespace talweg
