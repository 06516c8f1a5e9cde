// Computes parts of a solution on some rows, with one integration for each trajectory among them.
#pragma once

#include "kernel/ode/compiled_system.hpp"
#include "support/lazy.hpp"

namespace talweg {

/// The relative error that a step may make in a program of this form.
double integration_tolerance(const OdeSystem& system, Program::Form form);

/// Threads may share one.
class RowSolver {
 public:
  /// All that defines one, as plain data.
  struct Request {
    std::shared_ptr<const OdeSystem> system;
    Program arguments;  ///< Its outputs are the inputs, and then the time.
    std::vector<SolutionPart> parts;
    Program::Form form;
    bool follows_decay;  ///< As in ErrorScales.
  };
  explicit RowSolver(Request request);

  [[nodiscard]] const Request& request() const { return request_; }

  /// Writes one part after another, `stride` apart. They are NaN where a row lacks a cell or lies
  /// past the end of its solution.
  void solve(const Rows& rows, std::span<const double> parameters, double* results,
             std::size_t stride) const;

 private:
  [[nodiscard]] const CompiledSystem& compiled() const;

  Request request_;
  Sensitivities sensitivities_;
  mutable std::mutex mutex_;
  Lazy<CompiledSystem> compiled_;    ///< Many are answered from the last solution, and need none.
  std::vector<std::size_t> places_;  ///< Of the parts in an augmented vector.
};

/// Replaces each solution's node by a column, from `first_column` on, and returns what fills those
/// in that order.
std::vector<std::shared_ptr<const RowSolver>> separate_solutions(Graph& graph,
                                                                 std::vector<NodeId>& roots,
                                                                 Program::Form form,
                                                                 std::size_t first_column);

}  // namespace talweg
