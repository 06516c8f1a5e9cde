#include "formula/structure.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace talweg {

std::vector<std::size_t> leaves_of(const Graph& graph, std::span<const NodeId> roots, Op kind) {
  std::vector<std::size_t> indices;
  for (const NodeId id : graph.reachable(roots)) {
    if (graph[id].op == kind) indices.push_back(graph[id].index);
  }
  std::ranges::sort(indices);
  return indices;
}

std::vector<NodeId> data_terms(const Graph& graph, NodeId root) {
  std::vector<NodeId> terms;
  for (const NodeId id : graph.reachable({&root, 1})) {
    const Node node = graph[id];
    if (!node.uses_parameters) continue;
    for (const NodeId operand : node.operands()) {
      if (graph[operand].uses_columns && !graph[operand].uses_parameters) terms.push_back(operand);
    }
  }
  return terms;
}

bool is_affine_in(const Graph& graph, NodeId root, const std::vector<bool>& chosen) {
  std::vector<bool> varies(graph.size());
  for (const NodeId id : graph.reachable(root)) {
    const Node node = graph[id];
    const auto operands = node.operands();
    const auto varying =
        std::count_if(operands.begin(), operands.end(), [&](NodeId k) { return varies[k]; });
    varies[id] = varying > 0 || (node.op == Op::parameter && chosen[node.index]);
    if (varying == 0) continue;
    const bool affine = node.op == Op::add || node.op == Op::subtract || node.op == Op::negate ||
                        (node.op == Op::multiply && varying == 1) ||
                        (node.op == Op::divide && !varies[operands[1]]) ||
                        (node.op == Op::select && !varies[operands[0]]);
    if (!affine) return false;
  }
  return true;
}

std::vector<bool> affine_parameters(const Graph& graph, NodeId root,
                                    const std::vector<bool>& candidates) {
  if (is_affine_in(graph, root, candidates)) return candidates;
  // In a*(x + b + c*x^2) either a or both b and c can be chosen, so both orders are tried.
  std::vector<bool> best(candidates.size());
  for (const bool backwards : {false, true}) {
    std::vector<bool> chosen(candidates.size());
    for (std::size_t k = 0; k < candidates.size(); ++k) {
      const std::size_t i = backwards ? candidates.size() - 1 - k : k;
      chosen[i] = candidates[i];
      chosen[i] = chosen[i] && is_affine_in(graph, root, chosen);
    }
    if (std::count(chosen.begin(), chosen.end(), true) >
        std::count(best.begin(), best.end(), true)) {
      best = chosen;
    }
  }
  return best;
}

std::vector<Summand> summands(const Graph& graph, NodeId root) {
  std::vector<Summand> terms;
  std::vector<Summand> open{{root, false}};
  while (!open.empty()) {
    Summand term = std::move(open.back());
    open.pop_back();
    const Node node = graph[term.node];
    // Definitions that use each other twice could make the terms exponentially many.
    const bool may_split = terms.size() + open.size() < graph.size();
    if (may_split && (node.op == Op::add || node.op == Op::subtract)) {
      open.push_back({node.arguments[1], term.is_subtracted != (node.op == Op::subtract)});
      open.push_back({node.arguments[0], term.is_subtracted});
      continue;
    }
    for (const NodeId inner : graph.reachable(term.node)) {
      term.operations.push_back(graph[inner].op);
      if (graph[inner].op == Op::parameter) term.parameters.push_back(graph[inner].index);
    }
    std::sort(term.operations.begin(), term.operations.end());
    std::sort(term.parameters.begin(), term.parameters.end());
    terms.push_back(std::move(term));
  }
  return terms;
}

std::vector<LikeTerms> like_terms(std::span<const Summand> terms) {
  std::map<std::size_t, int> uses;
  for (const Summand& term : terms) {
    for (const std::size_t i : term.parameters) ++uses[i];
  }
  std::map<std::pair<std::vector<Op>, std::size_t>, LikeTerms> by_shape;
  for (const Summand& term : terms) {
    std::vector<std::ptrdiff_t> own(term.parameters.begin(), term.parameters.end());
    std::erase_if(own, [&](std::ptrdiff_t i) { return uses[i] > 1; });
    if (!own.empty()) by_shape[{term.operations, own.size()}].push_back(own);
  }
  std::vector<LikeTerms> classes;
  for (auto& [shape, like] : by_shape) {
    if (like.size() > 1) classes.push_back(std::move(like));
  }
  return classes;
}

std::vector<std::vector<bool>> parameters_by_term(const Graph& graph, NodeId root,
                                                  std::size_t count) {
  std::vector<std::vector<bool>> terms;
  for (const Summand& summand : summands(graph, root)) {
    std::vector<bool>& term = terms.emplace_back(count);
    for (const std::size_t i : summand.parameters) term[i] = true;
  }
  return terms;
}

std::vector<NodeId> squared_terms(Graph& graph, NodeId root) {
  // Shared subexpressions could make the terms exponentially many.
  const std::size_t most_visits = 2 * graph.size();
  std::vector<NodeId> terms;
  std::vector<std::pair<NodeId, double>> weighted{{root, 1}};
  for (std::size_t visits = 0; !weighted.empty(); ++visits) {
    const auto [id, weight] = weighted.back();
    weighted.pop_back();
    const Node node = graph[id];
    if (!node.uses_parameters) continue;
    if (!(weight > 0) || visits > most_visits) return {};
    const auto [a, b, unused] = node.arguments;
    if ((node.op == Op::pow && graph.is_constant(b, 2)) || (node.op == Op::multiply && a == b)) {
      terms.push_back(graph.apply(Op::multiply, graph.constant(std::sqrt(weight)), a));
    } else if (node.op == Op::add || node.op == Op::subtract) {
      weighted.emplace_back(b, node.op == Op::add ? weight : -weight);
      weighted.emplace_back(a, weight);
    } else if (node.op == Op::multiply && graph[a].op == Op::constant) {
      weighted.emplace_back(b, weight * graph[a].value);
    } else if (node.op == Op::multiply && graph[b].op == Op::constant) {
      weighted.emplace_back(a, weight * graph[b].value);
    } else if (node.op == Op::divide && graph[b].op == Op::constant) {
      weighted.emplace_back(a, weight / graph[b].value);
    } else {
      return {};
    }
  }
  return terms;
}

}  // namespace talweg
