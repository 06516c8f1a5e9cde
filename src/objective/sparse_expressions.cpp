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

/// Sweeps over the members of one root at a time. Its results go by their places.
class SparseExpressions::Sweeps {
 public:
  Sweeps(std::span<const Node> nodes, std::span<const double> values)
      : nodes_(nodes), values_(values) {}

  [[nodiscard]] double adjoint(std::size_t place) const { return cells_[place].adjoint; }
  [[nodiscard]] double second(std::size_t place) const { return cells_[place].second; }

  /// The slope of the last member by each of the others.
  void sweep_back(std::span<const Member> members) {
    if (cells_.size() < members.size()) cells_.resize(members.size());
    for (std::size_t k = 0; k < members.size(); ++k)
      cells_[k].adjoint = k + 1 == members.size() ? 1 : 0;
    for (Index k = std::ssize(members) - 1; k >= 0; --k) {
      const auto& [id, operands] = members[k];
      const auto [a, b, c] = nodes_[id].arguments;
      Cell& cell = cells_[k];
      for (int which = 0; which < std::ssize(operands); ++which) {
        if (operands[which] == Member::kConstant) continue;
        cell.slopes[which] =
            detail::partial(nodes_[id].op, which, values_[a], values_[b], values_[c], values_[id]);
        cells_[operands[which]].adjoint += chained(cell.adjoint, cell.slopes[which]);
      }
    }
  }

  /// After `sweep_back`: the last member's second derivatives by the one at `variable` and each
  /// other, by forward over reverse differentiation (Griewank and Walther, 2008, section 5.4).
  void sweep_along(std::size_t variable, std::span<const Member> members) {
    for (std::size_t k = 0; k < members.size(); ++k) {
      Cell& cell = cells_[k];
      cell.tangent = k == variable ? 1 : 0;
      cell.second = 0;
      for (std::size_t which = 0; which < cell.slopes.size(); ++which)
        cell.tangent += chained(cell.slopes[which], tangent(members[k].operands[which]));
    }
    for (Index k = std::ssize(members) - 1; k >= 0; --k) {
      const auto& [id, operands] = members[k];
      const Node& node = nodes_[id];
      const Cell& cell = cells_[k];
      const Dual a{values_[node.arguments[0]], tangent(operands[0])};
      const Dual b{values_[node.arguments[1]], tangent(operands[1])};
      const Dual c{values_[node.arguments[2]], tangent(operands[2])};
      const bool may_bend = node.op != Op::add && node.op != Op::subtract &&
                            (a.slope != 0 || b.slope != 0 || c.slope != 0);
      for (int which = 0; which < std::ssize(operands); ++which) {
        if (operands[which] == Member::kConstant) continue;
        double& second = cells_[operands[which]].second;
        second += chained(cell.second, cell.slopes[which]);
        if (!may_bend) continue;
        const Dual slope =
            detail::partial(node.op, which, a, b, c, Dual{values_[id], cell.tangent});
        second += chained(cell.adjoint, slope.slope);
      }
    }
  }

 private:
  struct Cell {
    ByOperand slopes{};
    double adjoint = 0;
    double tangent = 0;
    double second = 0;
  };

  [[nodiscard]] double tangent(std::int32_t place) const {
    return place == Member::kConstant ? 0 : cells_[place].tangent;
  }

  std::span<const Node> nodes_;
  std::span<const double> values_;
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
  std::vector<std::int32_t> scratch(nodes_.size(), Member::kConstant);
  std::vector<double> weights(nodes_.size());
  for (const NodeId root : roots) {
    rows_.push_back({places[root], collect(places[root], scratch)});
    slope_count_ += count_variables(rows_.back().part);
    split_into_elements(std::ssize(rows_) - 1, weights);
  }
  std::vector<bool> is_element(nodes_.size());
  for (const Use& use : uses_) {
    if (!is_element[use.element]) elements_.push_back({use.element, collect(use.element, scratch)});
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
  return std::ranges::count_if(members_of(part), [this](const Member& member) {
    return nodes_[member.id].op == Op::parameter;
  });
}

// `places` is all kConstant before and after.
SparseExpressions::Part SparseExpressions::collect(NodeId root, std::vector<std::int32_t>& places) {
  constexpr std::int32_t kNone = Member::kConstant;
  const std::size_t begin = members_.size();
  const auto visit = [&](NodeId id) {
    if (places[id] != kNone || !nodes_[id].uses_parameters) return;
    // Definitions that build on each other can put every node in every constraint.
    if (members_.size() == members_.capacity())
      require_memory(
          2.0 * (sizeof(Member) + sizeof(Triplet)) * static_cast<double>(members_.size()),
          "the constraints");
    places[id] = 0;
    members_.push_back({id, {kNone, kNone, kNone}});
  };
  visit(root);
  for (std::size_t next = begin; next < members_.size(); ++next)
    std::ranges::for_each(nodes_[members_[next].id].operands(), visit);
  const auto found = std::span(members_).subspan(begin);
  std::ranges::sort(found, {}, &Member::id);
  for (std::int32_t place = 0; Member & member : found) {
    places[member.id] = place++;
    std::ranges::transform(nodes_[member.id].operands(), member.operands.begin(),
                           [&](NodeId operand) { return places[operand]; });
  }
  for (const Member& member : found) places[member.id] = kNone;
  return {begin, members_.size()};
}

// `weights` is all zero before and after.
void SparseExpressions::split_into_elements(Index row, std::vector<double>& weights) {
  const Part whole = rows_[row].part;
  if (whole.begin < whole.end) weights[rows_[row].root] = 1;
  for (std::size_t k = whole.end; k > whole.begin; --k) {
    const NodeId id = members_[k - 1].id;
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

std::vector<double> SparseExpressions::values_of_nodes(const Vector& x) const {
  std::vector<double> values(nodes_.size());
  for (std::size_t id = 0; id < nodes_.size(); ++id) {
    const Node& node = nodes_[id];
    const auto [a, b, c] = node.arguments;
    if (node.op == Op::constant || node.op == Op::parameter) {
      values[id] = node.op == Op::constant ? node.value : x(node.index);
    } else {
      values[id] = detail::apply(node.op, values[a], values[b], values[c]);
    }
  }
  return values;
}

Vector SparseExpressions::values(const Vector& x) const {
  const std::vector<double> of_nodes = values_of_nodes(x);
  Vector values(rows_.size());
  for (Index row = 0; row < values.size(); ++row) values(row) = of_nodes[rows_[row].root];
  return values;
}

// The noise is as in rounding_sensitivity.
ConstraintValues SparseExpressions::values_and_slopes(const Vector& x) const {
  const std::vector<double> values = values_of_nodes(x);
  ConstraintValues found{Vector(rows_.size()), Vector::Zero(std::ssize(rows_))};
  found.slopes.reserve(slope_count_);
  Sweeps sweeps(nodes_, values);
  for (SparseIndex row = 0; row < std::ssize(rows_); ++row) {
    found.values(row) = values[rows_[row].root];
    const std::span<const Member> members = members_of(rows_[row].part);
    sweeps.sweep_back(members);
    double terms = 0;
    for (std::size_t k = 0; k < members.size(); ++k) {
      const NodeId id = members[k].id;
      terms += std::abs(chained(sweeps.adjoint(k), values[id]));
      if (nodes_[id].op == Op::parameter)
        found.slopes.push_back(
            {row, static_cast<SparseIndex>(nodes_[id].index), sweeps.adjoint(k)});
    }
    found.noise(row) = kEpsilon / 2 * terms;
  }
  return found;
}

void SparseExpressions::add_hessian(const Element& element, double weight, Sweeps& sweeps,
                                    Triplets& hessian) const {
  const std::span<const Member> members = members_of(element.part);
  sweeps.sweep_back(members);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Node& variable = nodes_[members[i].id];
    if (variable.op != Op::parameter) continue;
    sweeps.sweep_along(i, members);
    for (std::size_t j = 0; j <= i; ++j) {
      const Node& other = nodes_[members[j].id];
      const double entry = weight * sweeps.second(j);
      // Curvature that does not exist, as at the tip of a cone, counts as unknown.
      if (other.op != Op::parameter || entry == 0 || !std::isfinite(entry)) continue;
      hessian.push_back(
          {static_cast<SparseIndex>(variable.index), static_cast<SparseIndex>(other.index), entry});
    }
  }
}

void SparseExpressions::add_hessian(const Vector& x, const Vector& weights,
                                    Triplets& hessian) const {
  if (elements_.empty()) return;
  const std::vector<double> values = values_of_nodes(x);
  std::vector<double> by_node(nodes_.size());
  for (const Use& use : uses_) by_node[use.element] += chained(weights(use.row), use.weight);
  Sweeps sweeps(nodes_, values);
  for (const Element& element : elements_) {
    if (const double weight = by_node[element.root]; weight != 0)
      add_hessian(element, weight, sweeps, hessian);
  }
}

}  // namespace talweg
