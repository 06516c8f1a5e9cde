#include "formula/smooth.hpp"

#include "formula/expr.hpp"
#include "support/random.hpp"

namespace talweg {

Smoothed smooth(Graph& graph, std::span<const NodeId> roots, std::size_t first_width) {
  std::vector<NodeId> gaps;
  const auto rounded_root = [&](Expr square, NodeId gap) {
    const Expr width{&graph, graph.parameter(first_width + gaps.size())};
    gaps.push_back(gap);
    return apply(Op::sqrt, square + width * width);
  };
  std::vector<NodeId> smoothed =
      graph.rewrite(roots, [&](NodeId id, const Node& node) -> std::optional<NodeId> {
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
  return {std::move(smoothed), std::move(gaps)};
}

Vector ranges_of_gaps(const Vector& x, const Vector& lengths,
                      const std::function<Vector(const Vector&)>& gaps_at) {
  constexpr int kSamples = 4;
  Random random(0);
  Eigen::ArrayXd ranges;
  for (int sample = 0; sample < kSamples; ++sample) {
    Vector near = x;
    for (Index i = 0; i < x.size(); ++i) near(i) += random.uniform(-0.5, 0.5) * lengths(i);
    const Eigen::ArrayXd gaps = gaps_at(near).cwiseAbs();
    if (sample == 0) ranges.setZero(gaps.size());
    ranges = gaps.isFinite().select(gaps.max(ranges), ranges);
  }
  return ranges;
}

}  // namespace talweg
