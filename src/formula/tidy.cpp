#include "formula/tidy.hpp"

#include <algorithm>
#include <cmath>

namespace talweg {
namespace {

constexpr std::size_t kMostTidyingWork = 10'000'000;

bool is_additive(Op op) { return op == Op::add || op == Op::subtract || op == Op::negate; }

/// Op::chain, which formulas lack: a product in which a branch's zero cancels an undefined factor.
class GuardedProduct {
 public:
  explicit GuardedProduct(Terms& terms) : terms_(terms) {}

  Scaled operator()(Scaled a, Scaled b) {
    guards_.clear();
    b = without_gates(b);
    a = without_gates(a);
    guard_if_needed(b, a);
    guard_if_needed(a, b);
    Scaled result = terms_.product(a, b);
    std::reverse(guards_.begin(), guards_.end());
    for (const auto& guard : guards_) {
      result = terms_.call(Op::select, {guard.condition, guard.wanted ? result : Scaled{},
                                        guard.wanted ? Scaled{} : result});
    }
    return result;
  }

 private:
  /// The product is zero unless the condition has the wanted truth.
  struct Guard {
    Scaled condition;
    bool wanted;
  };

  /// Turns if(c, u, 0) into u and a guard, so that the other factor moves inside the branch.
  Scaled without_gates(Scaled value) {
    while (terms_[value.term].op == Op::select) {
      const std::vector<Scaled>& parts = terms_[value.term].parts;
      const bool wanted = parts[2].is_zero();
      if (!wanted && !parts[1].is_zero()) break;
      add_guard({parts[0], wanted});
      value = terms_.product({value.number}, parts[wanted ? 1 : 2]);
    }
    return value;
  }

  void add_guard(const Guard& guard) {
    for (const Guard& known : guards_) {
      if (known.condition.term == guard.condition.term && known.wanted == guard.wanted) return;
    }
    guards_.push_back(guard);
  }

  /// A slope is singular over a whole region only if a branch holds its argument still there.
  void guard_if_needed(Scaled value, Scaled other) {
    const Term& risk = terms_[other.term];
    if (!risk.singular || !risk.piecewise) return;
    for (const Scaled& factor : terms_.factors(value.term)) {
      if (factor.number < 0 || !terms_[factor.term].may_vanish) continue;
      const Scaled base{1, factor.term};
      const bool is_condition = is_comparison(terms_[factor.term].op);
      add_guard({is_condition ? base : terms_.call(Op::not_equal, {base, {}}), true});
    }
  }

  Terms& terms_;
  std::vector<Guard> guards_;
};

class Tidier {
 public:
  Tidier(const Graph& graph, Terms& terms)
      : graph_(graph), terms_(terms), values_(graph.size()), needed_(graph.size()) {}

  std::optional<std::vector<Scaled>> run(std::span<const NodeId> roots) {
    const std::vector<NodeId> order = graph_.reachable(roots);
    mark_needed(order, roots);
    for (const NodeId id : order) {
      if (needed_[id]) values_[id] = convert(id);
      if (terms_.work() > kMostTidyingWork) return std::nullopt;
    }
    std::vector<Scaled> found;
    for (const NodeId root : roots) {
      found.push_back(terms_.sum({values_[root]}));
      if (terms_.work() > kMostTidyingWork) return std::nullopt;
    }
    return found;
  }

 private:
  /// Leaves out the partial sums of a long sum, which would take quadratic time.
  void mark_needed(std::span<const NodeId> order, std::span<const NodeId> roots) {
    std::vector<bool> used(graph_.size());
    for (const NodeId id : order) {
      const Node node = graph_[id];
      needed_[id] = !is_additive(node.op);
      for (const NodeId operand : node.operands()) {
        if (used[operand] || !is_additive(node.op)) needed_[operand] = true;
        used[operand] = true;
      }
    }
    for (const NodeId root : roots) needed_[root] = true;
  }

  Scaled whole_sum(NodeId root) {
    std::vector<Scaled> addends;
    std::vector<std::pair<NodeId, double>> pending{{root, 1}};
    while (!pending.empty()) {
      const auto [id, sign] = pending.back();
      pending.pop_back();
      const Node node = graph_[id];
      if (id != root && needed_[id]) {
        addends.push_back({sign * values_[id].number, values_[id].term});
      } else if (node.op == Op::negate) {
        pending.emplace_back(node.arguments[0], -sign);
      } else {
        pending.emplace_back(node.arguments[1], node.op == Op::add ? sign : -sign);
        pending.emplace_back(node.arguments[0], sign);
      }
    }
    // A lone -(a + b) keeps its brackets for now, so that it can merge with a factor (a + b).
    return addends.size() == 1 ? addends.front() : terms_.sum(addends);
  }

  Scaled convert(NodeId id) {
    const Node node = graph_[id];
    if (is_additive(node.op)) return whole_sum(id);
    const Scaled a = values_[node.arguments[0]];
    const Scaled b = values_[node.arguments[1]];
    switch (node.op) {
      case Op::constant: return {node.value};
      case Op::parameter: return terms_.parameter(node.index);
      case Op::multiply: return terms_.product(a, b);
      case Op::chain: return GuardedProduct(terms_)(a, b);
      case Op::divide: return terms_.product(a, terms_.power(b, -1));
      case Op::sqrt: return terms_.power(a, 0.5);
      case Op::pow:
        if (b.is_number() && std::isfinite(b.number)) return terms_.power(a, b.number);
        break;
      default: break;
    }
    std::vector<Scaled> arguments;
    for (const NodeId operand : node.operands()) arguments.push_back(values_[operand]);
    return terms_.call(node.op, std::move(arguments));
  }

  const Graph& graph_;
  Terms& terms_;
  std::vector<Scaled> values_;
  std::vector<bool> needed_;
};

}  // namespace

std::optional<std::vector<Scaled>> tidy(const Graph& graph, std::span<const NodeId> roots,
                                        Terms& terms) {
  return Tidier(graph, terms).run(roots);
}

}  // namespace talweg
