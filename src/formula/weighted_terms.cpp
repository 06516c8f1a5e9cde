#include "formula/weighted_terms.hpp"

namespace talweg {

std::optional<std::vector<WeightedTerm>> weighted_terms(const Formula& formula, Graph& graph) {
  // Definitions that use each other twice could make the terms exponentially many.
  std::size_t visits_left = 4 * graph.size();
  std::vector<WeightedTerm> terms;
  std::vector<WeightedTerm> open{{formula.expression, graph.constant(1)}};
  for (; !open.empty(); --visits_left) {
    if (visits_left == 0) return std::nullopt;
    WeightedTerm term = std::move(open.back());
    open.pop_back();
    const Node node = graph[term.node];
    const auto [a, b, unused] = node.arguments;
    const auto go_into = [&](NodeId part, NodeId weight) {
      open.push_back({part, weight, term.sums});
    };
    const auto sum =
        node.op == Op::parameter ? formula.long_sums.find(node.index) : formula.long_sums.end();
    const Op op = node.uses_parameters ? node.op : Op::constant;
    if (sum != formula.long_sums.end()) {
      term.sums.push_back(&sum->second);
      go_into(sum->second.term, term.weight);
    } else if (op == Op::add || op == Op::subtract) {
      go_into(b, op == Op::add ? term.weight : graph.apply(Op::negate, term.weight));
      go_into(a, term.weight);
    } else if (op == Op::negate) {
      go_into(a, graph.apply(Op::negate, term.weight));
    } else if (op == Op::multiply && !graph[a].uses_parameters) {
      go_into(b, graph.apply(op, term.weight, a));
    } else if ((op == Op::multiply || op == Op::divide) && !graph[b].uses_parameters) {
      go_into(a, graph.apply(op, term.weight, b));
    } else {
      terms.push_back(std::move(term));
    }
  }
  return terms;
}

}  // namespace talweg
