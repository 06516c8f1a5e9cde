#include "objective/sparse_expressions.hpp"

#include <algorithm>

#include "formula/dual.hpp"
#include "support/memory.hpp"

namespace talweg {
namespace {

using ByOperand = std::array<double, 3>;

/// The slope by each operand, if the node is linear in those that vary.
std::optional<ByOperand> constant_slopes(const Node& node, std::span<const Node> nodes) {
  const Node& a = nodes[node.arguments[0]];
  const Node& b = nodes[node.arguments[1]];
  switch (node.op) {
    case Op::parameter: return ByOperand{};
    case Op::add: return ByOperand{1, 1};
    case Op::subtract: return ByOperand{1, -1};
    case Op::negate: return ByOperand{-1};
    case Op::multiply:
      if (a.uses_parameters && b.uses_parameters) return std::nullopt;
      return a.uses_parameters ? ByOperand{b.value} : ByOperand{0, a.value};
    case Op::divide:
      return b.uses_parameters ? std::nullopt : std::optional(ByOperand{1 / b.value});
    default: return std::nullopt;
  }
}

}  // namespace

/// The values of all the nodes at one point, and sweeps over some of them.
class SparseExpressions::Sweeps {
 public:
  Sweeps(std::span<const Node> nodes, const Vector& x) : nodes_(nodes), cells_(nodes.size()) {
    for (std::size_t id = 0; id < nodes.size(); ++id) {
      const Node& node = nodes[id];
      const auto [a, b, c] = node.arguments;
      if (node.op == Op::constant || node.op == Op::parameter) {
        cells_[id].value = node.op == Op::constant ? node.value : x(node.index);
      } else {
        cells_[id].value = detail::apply(node.op, value(a), value(b), value(c));
      }
    }
  }

  [[nodiscard]] double value(NodeId id) const { return cells_[id].value; }
  [[nodiscard]] double adjoint(NodeId id) const { return cells_[id].adjoint; }

  /// The slope of the last member by each of the others.
  void sweep_back(std::span<const NodeId> members) {
    for (const NodeId id : members) cells_[id].adjoint = 0;
    cells_[members.back()].adjoint = 1;
    for (Index k = std::ssize(members) - 1; k >= 0; --k) {
      const Node& node = nodes_[members[k]];
      Cell& cell = cells_[members[k]];
      const auto [a, b, c] = node.arguments;
      for (int which = 0; which < std::ssize(node.operands()); ++which) {
        const NodeId operand = node.arguments[which];
        if (!nodes_[operand].uses_parameters) continue;
        cell.slopes[which] =
            detail::partial(node.op, which, value(a), value(b), value(c), cell.value);
        cells_[operand].adjoint += chained(cell.adjoint, cell.slopes[which]);
      }
    }
  }

  /// After `sweep_back`: the last member's second derivatives by `variable` and each member, by
  /// forward over reverse differentiation (Griewank and Walther, 2008, section 5.4).
  void sweep_along(NodeId variable, std::span<const NodeId> members) {
    for (const NodeId id : members) {
      Cell& cell = cells_[id];
      cell.tangent = id == variable ? 1 : 0;
      cell.second = 0;
      const auto operands = nodes_[id].operands();
      for (std::size_t which = 0; which < operands.size(); ++which)
        cell.tangent += chained(cell.slopes[which], cells_[operands[which]].tangent);
    }
    for (Index k = std::ssize(members) - 1; k >= 0; --k) {
      const Node& node = nodes_[members[k]];
      const Cell& cell = cells_[members[k]];
      const auto [a, b, c] = node.arguments;
      const bool may_bend = node.op != Op::add && node.op != Op::subtract &&
                            std::ranges::any_of(node.operands(), [this](NodeId operand) {
                              return cells_[operand].tangent != 0;
                            });
      for (int which = 0; which < std::ssize(node.operands()); ++which) {
        const NodeId operand = node.arguments[which];
        if (!nodes_[operand].uses_parameters) continue;
        cells_[operand].second += chained(cell.second, cell.slopes[which]);
        if (!may_bend) continue;
        const Dual slope =
            detail::partial(node.op, which, dual(a), dual(b), dual(c), dual(members[k]));
        cells_[operand].second += chained(cell.adjoint, slope.slope);
      }
    }
  }

  [[nodiscard]] double second(NodeId id) const { return cells_[id].second; }

 private:
  struct Cell {
    double value = 0;
    ByOperand slopes{};
    double adjoint = 0;
    double tangent = 0;
    double second = 0;
  };

  [[nodiscard]] Dual dual(NodeId id) const { return {cells_[id].value, cells_[id].tangent}; }

  std::span<const Node> nodes_;
  std::vector<Cell> cells_;
};

SparseExpressions::SparseExpressions(const Graph& graph, std::span<const NodeId> roots) {
  std::vector<NodeId> places(graph.size());
  for (const NodeId id : graph.reachable(roots)) {
    places[id] = static_cast<NodeId>(nodes_.size());
    Node& node = nodes_.emplace_back(graph[id]);
    for (NodeId& operand : std::span(node.arguments).first(node.operands().size()))
      operand = places[operand];
    // A product is much faster than pow.
    if (node.op == Op::pow && graph.is_constant(graph[id].arguments[1], 2)) {
      node.op = Op::multiply;
      node.arguments[1] = node.arguments[0];
    }
  }
  std::vector<bool> seen(nodes_.size());
  std::vector<double> weights(nodes_.size());
  for (const NodeId root : roots) {
    rows_.push_back({places[root], collect(places[root], seen)});
    slope_count_ += count_variables(rows_.back().part);
    split_into_elements(std::ssize(rows_) - 1, weights);
  }
  std::vector<bool> is_element(nodes_.size());
  for (const Use& use : uses_) {
    if (!is_element[use.element]) elements_.push_back({use.element, collect(use.element, seen)});
    is_element[use.element] = true;
  }
  constexpr double kBytesPerEntry = 100;  // With its copies in the system that is solved.
  double entries = 0;
  for (const Element& element : elements_) {
    const auto count = static_cast<double>(count_variables(element.part));
    entries += count * (count + 1) / 2;
  }
  require_memory(kBytesPerEntry * entries, "the curvature of the constraints");
}

std::size_t SparseExpressions::count_variables(Part part) const {
  return std::ranges::count_if(members_of(part),
                               [this](NodeId id) { return nodes_[id].op == Op::parameter; });
}

// `seen` is all false before and after.
SparseExpressions::Part SparseExpressions::collect(NodeId root, std::vector<bool>& seen) {
  const std::size_t begin = members_.size();
  const auto visit = [&](NodeId id) {
    if (seen[id] || !nodes_[id].uses_parameters) return;
    // Definitions that build on each other can put every node in every constraint.
    if (members_.size() == members_.capacity())
      require_memory(2.0 * sizeof(Triplet) * static_cast<double>(members_.size()),
                     "the constraints");
    seen[id] = true;
    members_.push_back(id);
  };
  visit(root);
  for (std::size_t next = begin; next < members_.size(); ++next)
    std::ranges::for_each(nodes_[members_[next]].operands(), visit);
  const auto found = std::span(members_).subspan(begin);
  std::ranges::sort(found);
  for (const NodeId id : found) seen[id] = false;
  return {begin, members_.size()};
}

// `weights` is all zero before and after.
void SparseExpressions::split_into_elements(Index row, std::vector<double>& weights) {
  const Part whole = rows_[row].part;
  if (whole.begin < whole.end) weights[rows_[row].root] = 1;
  for (std::size_t k = whole.end; k > whole.begin; --k) {
    const NodeId id = members_[k - 1];
    const double weight = std::exchange(weights[id], 0);
    if (weight == 0) continue;
    const auto operands = nodes_[id].operands();
    if (const std::optional<ByOperand> slopes = constant_slopes(nodes_[id], nodes_)) {
      for (std::size_t which = 0; which < operands.size(); ++which) {
        if (nodes_[operands[which]].uses_parameters)
          weights[operands[which]] += weight * (*slopes)[which];
      }
    } else {
      uses_.push_back({row, id, weight});
      rows_[row].is_linear = false;
    }
  }
}

Vector SparseExpressions::values(const Vector& x) const {
  const Sweeps sweeps(nodes_, x);
  Vector values(rows_.size());
  for (Index row = 0; row < values.size(); ++row) values(row) = sweeps.value(rows_[row].root);
  return values;
}

// The noise is as in rounding_sensitivity.
ConstraintValues SparseExpressions::values_and_slopes(const Vector& x) const {
  Sweeps sweeps(nodes_, x);
  ConstraintValues found{Vector(rows_.size()), Vector::Zero(std::ssize(rows_))};
  found.slopes.reserve(slope_count_);
  for (SparseIndex row = 0; row < std::ssize(rows_); ++row) {
    found.values(row) = sweeps.value(rows_[row].root);
    const std::span<const NodeId> members = members_of(rows_[row].part);
    if (!members.empty()) sweeps.sweep_back(members);
    for (const NodeId id : members) {
      found.noise(row) += kEpsilon / 2 * std::abs(chained(sweeps.adjoint(id), sweeps.value(id)));
      if (nodes_[id].op == Op::parameter)
        found.slopes.push_back(
            {row, static_cast<SparseIndex>(nodes_[id].index), sweeps.adjoint(id)});
    }
  }
  return found;
}

void SparseExpressions::add_hessian(const Vector& x, const Vector& weights,
                                    Triplets& hessian) const {
  if (elements_.empty()) return;
  Sweeps sweeps(nodes_, x);
  std::vector<NodeId> variables;
  std::vector<double> by_node(nodes_.size());
  for (const Use& use : uses_) by_node[use.element] += chained(weights(use.row), use.weight);
  for (const Element& element : elements_) {
    const double weight = by_node[element.root];
    if (weight == 0) continue;
    const std::span<const NodeId> members = members_of(element.part);
    sweeps.sweep_back(members);
    variables.clear();
    for (const NodeId id : members) {
      if (nodes_[id].op != Op::parameter) continue;
      variables.push_back(id);
      sweeps.sweep_along(id, members);
      for (const NodeId other : variables) {
        // Curvature that does not exist, as at the tip of a cone, counts as unknown.
        const double entry = weight * sweeps.second(other);
        if (entry == 0 || !std::isfinite(entry)) continue;
        hessian.push_back({static_cast<SparseIndex>(nodes_[id].index),
                           static_cast<SparseIndex>(nodes_[other].index), entry});
      }
    }
  }
}

}  // namespace talweg
