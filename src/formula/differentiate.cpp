#include "formula/differentiate.hpp"

#include <algorithm>
#include <numeric>

#include "formula/expr.hpp"
#include "formula/ode_system.hpp"

namespace talweg {
namespace {

/// d root / d node for each node id.
std::vector<NodeId> adjoints_of(Graph& graph, NodeId root) {
  const NodeId zero = graph.constant(0);
  const NodeId one = graph.constant(1);
  std::vector<NodeId> adjoints(graph.size(), zero);
  adjoints[root] = one;

  std::vector<NodeId> order = graph.reachable(root);
  std::reverse(order.begin(), order.end());
  for (const NodeId id : order) {
    const Node node = graph[id];
    if (adjoints[id] == zero) continue;
    const auto pass_on = [&](NodeId operand, NodeId slope) {
      const NodeId share = graph.apply(Op::chain, adjoints[id], slope);
      adjoints[operand] = graph.apply(Op::add, adjoints[operand], share);
    };
    if (node.op == Op::solution) {
      const std::vector<NodeId> inputs = inputs_of(graph, id);
      for (std::size_t k = 0; k < inputs.size(); ++k) {
        if (graph[inputs[k]].uses_parameters) pass_on(inputs[k], slope_by_input(graph, id, k));
      }
      continue;
    }
    const Expr a{&graph, node.arguments[0]};
    const Expr b{&graph, node.arguments[1]};
    const Expr c{&graph, node.arguments[2]};
    for (int which = 0; which < std::ssize(node.operands()); ++which) {
      const NodeId operand = node.arguments[which];
      if (!graph[operand].uses_parameters) continue;
      pass_on(operand, detail::partial(node.op, which, a, b, c, Expr{&graph, id}).id);
    }
  }
  return adjoints;
}

}  // namespace

std::vector<NodeId> differentiate(Graph& graph, NodeId root, std::size_t count) {
  std::vector<std::size_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  return differentiate(graph, root, all);
}

std::vector<NodeId> differentiate(Graph& graph, NodeId root, std::span<const std::size_t> by) {
  std::vector<NodeId> partials(by.size());
  for (std::size_t k = 0; k < by.size(); ++k) partials[k] = graph.parameter(by[k]);
  const std::vector<NodeId> adjoints = adjoints_of(graph, root);
  for (NodeId& id : partials) id = adjoints[id];
  return partials;
}

NodeId rounding_sensitivity(Graph& graph, NodeId root) {
  const std::vector<NodeId> adjoints = adjoints_of(graph, root);
  NodeId sum = graph.constant(0);
  for (const NodeId id : graph.reachable(root)) {
    const Node node = graph[id];
    if (!node.uses_parameters || node.op == Op::negate) continue;
    const NodeId effect = graph.apply(Op::abs, graph.apply(Op::chain, adjoints[id], id));
    sum = graph.apply(Op::add, sum, effect);
  }
  return sum;
}

}  // namespace talweg
