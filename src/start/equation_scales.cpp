#include "start/equation_scales.hpp"

#include <algorithm>

#include "formula/ode_system.hpp"
#include "formula/structure.hpp"
#include "kernel/block_runner.hpp"
#include "model/families.hpp"
#include "support/linear_algebra.hpp"

namespace talweg {
namespace {

class EquationScales {
 public:
  EquationScales(const Model& model, const Rows& rows, Graph& graph)
      : model_(model),
        system_(*graph.equations),
        rows_(rows),
        graph_(graph),
        solution_(solutions_in(graph, {&model.prediction, 1}).front()),
        sizes_(system_.states.size()),
        variables_(inputs_of(graph, solution_)) {
    variables_.resize(system_.time_variable());
    variables_.push_back(time_of(graph, solution_));
  }

  NodeId run() {
    const std::vector<NodeId> initial_values = copied(system_.initial_values);
    find_sizes(initial_values);
    for (const Switch& one : system_.switches) variables_.push_back(copied({&one.value, 1})[0]);
    const Expr elapsed{&graph_, elapsed_time(graph_, solution_)};
    Expr all = constant_like(elapsed, 0);
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      const Expr size{&graph_, variables_[system_.state_variable(i)]};
      // The terms are found before the states become numbers, which might join them.
      for (const Summand& term : summands(system_.graph, system_.rates[i]))
        all = all + apply(Op::exp, Expr{&graph_, copied({&term.node, 1})[0]} * elapsed / size);
      all = all + apply(Op::exp, Expr{&graph_, initial_values[i]} + size);
    }
    return all.id;
  }

 private:
  std::vector<NodeId> copied(std::span<const NodeId> roots) {
    return graph_.copy_from(system_.graph, roots,
                            [this](const Node& leaf) { return variables_[leaf.index]; });
  }

  /// The root mean square of its values that are finite and not zero, or else 0.
  double size_on_rows(Expr expression) {
    const Eigen::ArrayXd values = to_vector(evaluate_rows(graph_, expression.id, rows_, {}));
    const Eigen::ArrayX<bool> counts = values.isFinite() && values != 0;
    return length_of(Vector(counts.select(values, 0))) /
           std::sqrt(std::max<double>(static_cast<double>(counts.count()), 1));
  }

  /// A state's size is that of its measurements, or else of its known initial value, or else of a
  /// state that feeds it, or else of all the responses.
  void find_sizes(std::span<const NodeId> initial_values) {
    const Expr response{&graph_, model_.response};
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      if (!graph_[initial_values[i]].uses_parameters)
        sizes_[i] = size_on_rows({&graph_, initial_values[i]});
    }
    for (std::size_t k = 0; k < model_.responses.size(); ++k) {
      const Response& own = model_.responses[k];
      const std::optional<Location> location =
          location_of(own.distribution, {&graph_, own.observed});
      if (!location || graph_[location->curve.id].op != Op::solution) continue;
      sizes_[part_of(graph_, location->curve.id).state] =
          size_on_rows(choose(is_row_of(model_, graph_, k), response, constant_like(response, 0)));
    }
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      if (sizes_[i] == 0) sizes_[i] = size_of_feeder(i);
      if (sizes_[i] == 0) sizes_[i] = size_on_rows(response);
      variables_[system_.state_variable(i)] = graph_.constant(sizes_[i] > 0 ? sizes_[i] : 1);
    }
  }

  [[nodiscard]] double size_of_feeder(std::size_t state) const {
    for (const std::size_t i :
         leaves_of(system_.graph, {&system_.rates[state], 1}, Op::parameter)) {
      if (i >= system_.input_count && i < system_.time_variable() &&
          sizes_[i - system_.input_count] > 0)
        return sizes_[i - system_.input_count];
    }
    return 0;
  }

  const Model& model_;
  const OdeSystem& system_;
  const Rows& rows_;
  Graph& graph_;
  NodeId solution_;
  std::vector<double> sizes_;
  std::vector<NodeId> variables_;  ///< What stands for each of the system's.
};

}  // namespace

std::vector<bool> parameters_of_equations(const Model& model) {
  std::vector<bool> is_used(model.parameters.size());
  const std::vector<NodeId> solutions = solutions_in(model.graph, {&model.prediction, 1});
  for (const std::size_t i : leaves_of(model.graph, solutions, Op::parameter)) is_used[i] = true;
  return is_used;
}

NodeId scales_of_equations(const Model& model, const Rows& rows, Graph& graph) {
  return EquationScales(model, rows, graph).run();
}

}  // namespace talweg
