#include "kernel/schedule.hpp"

#include <map>
#include <optional>

namespace talweg {
namespace {

class Scheduler {
 public:
  Scheduler(const Graph& graph, std::span<const NodeId> nodes, std::span<const Factored> results)
      : graph_(graph), nodes_(nodes), facts_(graph.size()) {
    for (const NodeId id : nodes) {
      const Node node = graph[id];
      for (const NodeId operand : node.operands()) ++facts_[operand].uses;
      if (node.op == Op::sin) facts_[node.arguments[0]].sine = id;
      if (node.op == Op::cos) facts_[node.arguments[0]].cosine = id;
      if (is_fusible_faddeeva(node)) faddeeva_parts_[point_of(node)].push_back(id);
    }
    for (const Factored& result : results) ++facts_[result.core].uses;
  }

  std::vector<Scheduled> run() {
    for (const NodeId id : nodes_) absorb_operand(id);
    steps_.reserve(nodes_.size());
    for (const NodeId id : nodes_) {
      const Node node = graph_[id];
      if (node.uses_columns && node.op != Op::column && !facts_[id].absorbed) place(id);
    }
    return std::move(steps_);
  }

 private:
  struct Facts {
    std::uint32_t uses = 0;
    bool absorbed = false;     ///< It is placed with another step.
    std::uint16_t length = 1;  ///< Of the run of fused steps that it ends.
    NodeId previous = 0;       ///< In that run.
    std::optional<NodeId> sine;
    std::optional<NodeId> cosine;
  };

  /// The operands x and y of the Faddeeva function.
  using Point = std::pair<NodeId, NodeId>;

  static Point point_of(const Node& node) { return {node.arguments[1], node.arguments[2]}; }

  [[nodiscard]] bool is_fusible_faddeeva(const Node& node) const {
    if (!is_faddeeva_derivative(node.op)) return false;
    const Node order = graph_[node.arguments[0]];
    return order.op == Op::constant && is_vector_faddeeva_order(order.value);
  }

  /// Whether the node is a scalar times a row, with or without an addend.
  [[nodiscard]] bool is_weighted_term(NodeId id) const {
    const Node node = graph_[id];
    return (node.op == Op::multiply || node.op == Op::multiply_add) &&
           graph_[node.arguments[0]].uses_columns != graph_[node.arguments[1]].uses_columns;
  }

  [[nodiscard]] std::optional<NodeId> fusible_operand(NodeId id) const {
    const Node node = graph_[id];
    if (node.op == Op::exp) {
      const Node argument = graph_[node.arguments[0]];
      if (argument.op == Op::multiply && argument.uses_columns) return node.arguments[0];
    } else if (node.op == Op::multiply_add && is_weighted_term(id)) {
      const NodeId addend = node.arguments[2];
      if (is_weighted_term(addend) && facts_[addend].length < kMostFusedSteps) return addend;
    }
    return std::nullopt;
  }

  /// An operand that nothing else reads need never be stored.
  void absorb_operand(NodeId id) {
    const std::optional<NodeId> operand = fusible_operand(id);
    if (!operand || facts_[*operand].uses > 1) return;
    facts_[*operand].absorbed = true;
    facts_[id].previous = *operand;
    facts_[id].length = facts_[*operand].length + 1;
  }

  void place(NodeId id) {
    const Node node = graph_[id];
    const Facts& argument = facts_[node.arguments[0]];
    if ((node.op == Op::sin || node.op == Op::cos) && argument.sine && argument.cosine) {
      place_sin_cos(*argument.sine, *argument.cosine);
      return;
    }
    if (is_fusible_faddeeva(node)) {
      place_faddeeva(faddeeva_parts_[point_of(node)]);
      return;
    }
    const std::size_t first = steps_.size();
    const std::uint16_t length = facts_[id].length;
    steps_.resize(first + length);
    for (std::size_t k = length; k-- > 0; id = facts_[id].previous) steps_[first + k].node = id;
    if (length == 1) return;
    steps_[first].fusion = node.op == Op::exp ? Fusion::exp_of_product : Fusion::weighted_sum;
    steps_[first].length = length;
  }

  void place_sin_cos(NodeId sine, NodeId cosine) {
    steps_.push_back({sine, Fusion::sin_cos, 2});
    steps_.push_back({cosine});
    facts_[sine].absorbed = true;
    facts_[cosine].absorbed = true;
  }

  void place_faddeeva(std::span<const NodeId> parts) {
    const std::size_t first = steps_.size();
    for (const NodeId part : parts) {
      steps_.push_back({part});
      facts_[part].absorbed = true;
    }
    steps_[first].fusion = Fusion::faddeeva;
    steps_[first].length = static_cast<std::uint16_t>(parts.size());
  }

  const Graph& graph_;
  std::span<const NodeId> nodes_;
  std::vector<Facts> facts_;
  std::map<Point, std::vector<NodeId>> faddeeva_parts_;
  std::vector<Scheduled> steps_;
};

}  // namespace

std::vector<Scheduled> schedule(const Graph& graph, std::span<const NodeId> nodes,
                                std::span<const Factored> results) {
  return Scheduler(graph, nodes, results).run();
}

}  // namespace talweg
