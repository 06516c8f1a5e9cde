#include "formula/smooth.hpp"

#include "formula/expr.hpp"

namespace talweg {

Smoothed smooth(Graph& graph, NodeId root, std::size_t first_width) {
  std::vector<NodeId> gaps;
  const auto rounded_root = [&](Expr square, NodeId gap) {
    const Expr width{&graph, graph.parameter(first_width + gaps.size())};
    gaps.push_back(gap);
    return apply(Op::sqrt, square + width * width);
  };
  const NodeId smoothed =
      graph.rewrite(root, [&](NodeId id, const Node& node) -> std::optional<NodeId> {
        const Expr a{&graph, node.arguments[0]};
        const Expr b{&graph, node.arguments[1]};
        if (node.op == Op::sqrt) return rounded_root(a, id).id;
        if (node.op == Op::abs) return rounded_root(a * a, id).id;
        if (node.op != Op::min && node.op != Op::max) return std::nullopt;
        const Node original = graph[id];
        const Expr distance =
            rounded_root((a - b) * (a - b),
                         graph.apply(Op::subtract, original.arguments[0], original.arguments[1]));
        return ((node.op == Op::max ? a + b + distance : a + b - distance) / 2).id;
      });
  return {smoothed, std::move(gaps)};
}

}  // namespace talweg
