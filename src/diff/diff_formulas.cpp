// The derivatives of a formula as formulas. They are taken forwards, as on paper: that keeps each
// branch of an `if` inside it, where the reverse sweep would scatter the condition over the terms.
#include <algorithm>

#include "formula/expr.hpp"
#include "formula/print.hpp"
#include "formula/slips.hpp"
#include "talweg/diff.hpp"

namespace talweg {
namespace {

constexpr std::size_t kMostDerivativeNodes = 2'000'000;

/// The derivative of a node, given those of all the nodes before it.
NodeId tangent_of(Graph& graph, NodeId id, const std::vector<NodeId>& tangents, NodeId zero) {
  const Node node = graph[id];
  const NodeId a = node.arguments[0];
  const NodeId b = node.arguments[1];
  const NodeId c = node.arguments[2];
  if (node.op == Op::select) return graph.apply(Op::select, a, tangents[b], tangents[c]);
  if (node.op == Op::pow && graph.is_constant(a, 0)) return zero;  // Not 0^b*log(0).
  const auto slope = [&](int which) {
    return detail::partial(node.op, which, Expr{&graph, a}, Expr{&graph, b}, Expr{&graph, c},
                           Expr{&graph, id})
        .id;
  };
  if (node.op == Op::min || node.op == Op::max) {
    return graph.apply(Op::select, slope(0), tangents[a], tangents[b]);
  }
  NodeId sum = zero;
  for (int which = 0; which < std::ssize(node.operands()); ++which) {
    const NodeId inner = tangents[node.arguments[which]];
    if (inner == zero) continue;
    sum = graph.apply(Op::add, sum, graph.apply(Op::chain, slope(which), inner));
  }
  return sum;
}

/// The derivatives of the roots by one variable.
std::vector<NodeId> tangents_of(Graph& graph, std::span<const NodeId> roots,
                                std::span<const NodeId> reachable, std::size_t variable) {
  const NodeId zero = graph.constant(0);
  std::vector<NodeId> tangents(reachable.back() + 1, zero);
  const auto varies = [&](NodeId operand) { return tangents[operand] != zero; };
  for (const NodeId id : reachable) {
    const Node node = graph[id];
    if (node.op == Op::parameter && node.index == variable) {
      tangents[id] = graph.constant(1);
    } else if (std::ranges::any_of(node.operands(), varies)) {
      tangents[id] = tangent_of(graph, id, tangents, zero);
    }
    if (graph.size() > kMostDerivativeNodes) refuse_long_formulas();
  }
  std::vector<NodeId> found;
  for (const NodeId root : roots) found.push_back(tangents[root]);
  return found;
}

}  // namespace

DerivativeFormulas diff_formulas(std::string_view formula, DiffOrder order) {
  Formula parsed = parse_expression(formula, declared_in());
  refuse_slips(parsed, declared_in());
  Graph& graph = parsed.graph;
  DerivativeFormulas result{.names = parsed.name_texts()};
  const std::size_t count = result.names.size();
  const bool second = order == DiffOrder::hessian && count > 0;
  if (second && count * count > kMostPrintedBytes) refuse_long_formulas();

  // The gradient, and then the Hessian's lower triangle row by row.
  const NodeId root = parsed.expression;
  std::vector<NodeId> roots;
  std::vector<NodeId> reachable = graph.reachable(root);
  for (std::size_t i = 0; i < count; ++i) {
    roots.push_back(tangents_of(graph, {&root, 1}, reachable, i).front());
  }
  for (std::size_t i = 0; second && i < count; ++i) {
    const std::span<const NodeId> partials(roots.data(), i + 1);
    reachable = graph.reachable(partials);
    const std::vector<NodeId> row = tangents_of(graph, partials, reachable, i);
    roots.insert(roots.end(), row.begin(), row.end());
  }

  const std::vector<std::string> texts = print_formulas(graph, roots, result.names);
  auto text = texts.begin() + static_cast<std::ptrdiff_t>(count);
  result.gradient.assign(texts.begin(), text);
  if (second) result.hessian.assign(count, std::vector<std::string>(count));
  for (std::size_t i = 0; i < result.hessian.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) result.hessian[i][j] = result.hessian[j][i] = *text++;
  }
  return result;
}

}  // namespace talweg
