// Expressions as a graph in which equal subexpressions are one node. Operands always come before
// their users, so every walk is a loop over sorted ids and none recurses.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "talweg/detail/operations.hpp"

namespace talweg {

using detail::Op;
using NodeId = std::uint32_t;

struct Node {
  Op op = Op::constant;
  bool uses_parameters = false;
  bool uses_columns = false;
  std::uint32_t index = 0;  ///< Of a parameter or a column.
  std::array<NodeId, 3> arguments{};
  double value = 0;  ///< Of a constant.

  [[nodiscard]] std::span<const NodeId> operands() const& {
    return std::span(arguments).first(static_cast<std::size_t>(detail::info(op).arity));
  }
  /// The span would outlive a temporary node, such as graph[id].
  void operands() const&& = delete;
  /// Constants are compared by their bits.
  bool operator==(const Node& other) const;
};

struct OdeSystem;

class Graph {
 public:
  Graph() = default;
  /// With all the nodes of another, which keep their ids.
  explicit Graph(std::span<const Node> nodes) {
    for (const Node& node : nodes) intern(node);
  }

  bool operator==(const Graph&) const = default;

  NodeId constant(double value);
  NodeId parameter(std::size_t index);
  NodeId column(std::size_t index);

  /// The node for op(a, b, c), after simplifications that hold for NaN and infinities too.
  NodeId apply(Op op, NodeId a, NodeId b = 0, NodeId c = 0);

  /// A copy, since adding nodes moves the stored ones.
  [[nodiscard]] Node operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] bool is_constant(NodeId id, double value) const;

  /// The roots and all that they use, operands first.
  [[nodiscard]] std::vector<NodeId> reachable(std::span<const NodeId> roots) const;
  [[nodiscard]] std::vector<NodeId> reachable(NodeId root) const { return reachable({&root, 1}); }

  /// Gives the replacement for a node, whose operands have been replaced already, or nothing.
  using Rule = std::function<std::optional<NodeId>(NodeId id, const Node& node)>;

  /// The roots, rebuilt from the leaves up under `rule`.
  std::vector<NodeId> rewrite(std::span<const NodeId> roots, const Rule& rule);
  NodeId rewrite(NodeId root, const Rule& rule) { return rewrite({&root, 1}, rule).front(); }
  void rewrite_in_place(std::span<NodeId* const> roots, const Rule& rule);

  /// A copy of another graph's expression, with `leaf` for each of its parameters and columns.
  std::vector<NodeId> copy_from(const Graph& other, std::span<const NodeId> roots,
                                const std::function<NodeId(const Node&)>& leaf);
  NodeId copy_from(const Graph& other, NodeId root,
                   const std::function<NodeId(const Node&)>& leaf) {
    return copy_from(other, {&root, 1}, leaf).front();
  }

  /// Parameters whose values differ from row to row, each with the column that a program reads it
  /// from. To all else they are parameters like any other.
  std::map<std::size_t, std::size_t> gathered;

  /// What its Op::solution nodes solve, if it has any.
  std::shared_ptr<const OdeSystem> equations;

 private:
  NodeId intern(const Node& node);
  /// The slot that holds such a node, or else the empty one that would.
  NodeId& slot_for(const Node& node);
  std::optional<NodeId> simplified(Op op, NodeId a, NodeId b, NodeId c);
  std::optional<NodeId> simplified_product(Op op, NodeId a, NodeId b);

  std::vector<Node> nodes_;
  /// A hash table of the ids, with linear probing. Unlike a map's, its copies are cheap.
  std::vector<NodeId> slots_;
};

/// Whether the expression may have a kink or a jump as its parameters vary.
bool may_have_kinks(const Graph& graph, std::span<const NodeId> roots);
inline bool may_have_kinks(const Graph& graph, NodeId root) {
  return may_have_kinks(graph, {&root, 1});
}

/// The same, without a power or a root of a plain product, such as (x/c)^h. That has its kink only
/// where a parameter is zero, and not at one that depends on the row.
bool may_have_breakpoints(const Graph& graph, NodeId root);

}  // namespace talweg
