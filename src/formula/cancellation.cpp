#include "formula/cancellation.hpp"

namespace talweg {
namespace {

/// The u of 1 + u, u + 1 or 1 - u.
std::optional<NodeId> part_beside_one(Graph& graph, const Node& sum) {
  const auto [a, b, unused] = sum.arguments;
  if (sum.op == Op::add && graph.is_constant(b, 1)) return a;
  if (!graph.is_constant(a, 1)) return std::nullopt;
  if (sum.op == Op::add) return b;
  return sum.op == Op::subtract ? std::optional(graph.apply(Op::negate, b)) : std::nullopt;
}

}  // namespace

std::optional<NodeId> without_cancellation(Graph& graph, const Node& node) {
  if (!node.uses_parameters) return std::nullopt;
  const auto [a, b, unused] = node.arguments;
  if (node.op == Op::log) {
    const std::optional<NodeId> part = part_beside_one(graph, graph[a]);
    return part ? std::optional(graph.apply(Op::log1p, *part)) : std::nullopt;
  }
  if (node.op != Op::subtract) return std::nullopt;
  if (graph[a].op == Op::exp && graph.is_constant(b, 1))
    return graph.apply(Op::expm1, graph[a].arguments[0]);
  if (graph[b].op != Op::exp || !graph.is_constant(a, 1)) return std::nullopt;
  return graph.apply(Op::negate, graph.apply(Op::expm1, graph[b].arguments[0]));
}

}  // namespace talweg
