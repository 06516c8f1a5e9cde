#include "formula/slips.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "formula/ode_system.hpp"
#include "formula/structure.hpp"
#include "support/names.hpp"

namespace talweg {
namespace {

class SlipFinder {
 public:
  SlipFinder(const Formula& formula, std::span<const std::string> columns)
      : formula_(formula), columns_(columns.begin(), columns.end()) {
    for (const Name& name : formula.names) names_.insert(name.text);
    std::vector<NodeId> roots;
    if (formula.observations.empty()) roots.push_back(formula.expression);
    for (const Observation& line : formula.observations) {
      for (const NodeId argument : line.distribution.all_arguments()) {
        // As the sy of normal(a + b*x, sy).
        const bool is_alone = line.distribution.family != Family::plain &&
                              formula.graph[argument].op == Op::parameter;
        if (!is_alone) roots.push_back(argument);
      }
    }
    nodes_ = formula.graph.reachable(roots);
  }

  /// What name number `index` was probably meant to be.
  [[nodiscard]] std::optional<std::string> other_reading(std::size_t index) const {
    constexpr std::size_t kLongestSlip = 32;  // Nobody types more without an operator.
    const std::string_view name = formula_.names[index].text;
    if (name == "Pi" || name == "PI") return "pi";
    const std::size_t letters = base_of(name).size();
    for (std::size_t cut = 1; cut < letters && name.size() <= kLongestSlip; ++cut) {
      const std::string_view left = name.substr(0, cut);
      const std::string_view right = name.substr(cut);
      const bool is_known = names_.contains(right) || columns_.contains(right);
      if (is_function(left) && (is_known || right == "x"))
        return fmt::format("{}({})", left, right);
      const bool changes_case = std::islower(static_cast<unsigned char>(left.back())) != 0 &&
                                std::isupper(static_cast<unsigned char>(right.front())) != 0;
      if ((cut == 1 || changes_case || names_.contains(left)) && lacks_state(index, right))
        return fmt::format("{}*{}", left, right);
      if (left == "pi" && is_known) return fmt::format("pi*{}", right);
      if (cut == 1 && right == "e" && is_only_a_base(index)) return fmt::format("{}*e", left);
      if (!is_known) continue;
      const bool is_coefficient = cut == 1 && right.size() == 1 && columns_.contains(right);
      if (names_.contains(left) || (is_coefficient && stands_alone(index, right)))
        return fmt::format("{}*{}", left, right);
    }
    return std::nullopt;
  }

 private:
  /// Those that mathematicians write without brackets.
  static bool is_function(std::string_view word) {
    constexpr std::array<std::string_view, 10> kNames{"sin",  "cos", "tan", "sinh", "cosh",
                                                      "tanh", "exp", "log", "ln",   "sqrt"};
    return std::find(kNames.begin(), kNames.end(), word) != kNames.end();
  }

  /// Whether the name is in a rate that does not use this state, as in dC/dt = -kC.
  [[nodiscard]] bool lacks_state(std::size_t index, std::string_view state) const {
    if (!formula_.equations) return false;
    const OdeSystem& system = *formula_.graph.equations;
    const auto named = std::ranges::find(system.states, state);
    if (named == system.states.end()) return false;
    const std::vector<NodeId> inputs = inputs_in(formula_.graph, formula_.equations->list);
    const std::size_t input =
        std::ranges::find_if(inputs,
                             [&](NodeId id) {
                               return formula_.graph[id].op == Op::parameter &&
                                      formula_.graph[id].index == index;
                             }) -
        inputs.begin();
    return input < inputs.size() && std::ranges::any_of(system.rates, [&](NodeId rate) {
             const std::vector<std::size_t> used =
                 leaves_of(system.graph, {&rate, 1}, Op::parameter);
             return std::ranges::binary_search(used, input) &&
                    !std::ranges::binary_search(
                        used, system.state_variable(named - system.states.begin()));
           });
  }

  /// As `ae` is in `ae^(-k*x)`, and `te` is not in `te^2`.
  [[nodiscard]] bool is_only_a_base(std::size_t index) const {
    const Graph& graph = formula_.graph;
    const auto is_name = [&](NodeId id) {
      return graph[id].op == Op::parameter && graph[id].index == index;
    };
    bool is_base = false;
    for (const NodeId id : nodes_) {
      const Node node = graph[id];
      if (std::ranges::none_of(node.operands(), is_name)) continue;
      const NodeId exponent = node.arguments[1];
      is_base = node.op == Op::pow && !is_name(exponent) && graph[exponent].op != Op::constant;
      if (!is_base) break;
    }
    return is_base;
  }

  /// `bx` in `a + bx` or `exp(-bx)` is a slip. `sx` in `x/sx` and `mx` in `x - mx` are not.
  [[nodiscard]] bool stands_alone(std::size_t index, std::string_view column) const {
    const Graph& graph = formula_.graph;
    // Of each node: whether it is the name but for its sign, and whether a term of it is the
    // column.
    std::vector<bool> is_name(graph.size());
    std::vector<bool> has_column(graph.size());
    for (const NodeId id : nodes_) {
      const Node node = graph[id];
      const auto any_of = [&](const std::vector<bool>& flags) {
        return std::ranges::any_of(node.operands(), [&](NodeId k) { return flags[k]; });
      };
      if (node.op == Op::parameter) {
        is_name[id] = node.index == index;
        has_column[id] = formula_.names[node.index].text == column;
      } else if (node.op == Op::negate) {
        is_name[id] = any_of(is_name);
      } else if (node.op == Op::add || node.op == Op::subtract) {
        has_column[id] = any_of(has_column);
        if (has_column[id] && any_of(is_name)) return false;
      } else if (any_of(is_name) && !is_function(detail::info(node.op).name)) {
        return false;
      }
    }
    return std::ranges::count(is_name, true) > 0;
  }

  const Formula& formula_;
  std::vector<NodeId> nodes_;
  std::unordered_set<std::string_view> names_;
  std::unordered_set<std::string_view> columns_;
};

}  // namespace

void refuse_slips(const Formula& formula, const IsDeclared& is_declared,
                  std::span<const std::string> columns) {
  const auto is_in_doubt = [&](const Name& name) {
    return base_of(name.text).size() > 1 && !name.quoted && !name.bracketed &&
           !is_declared(name.text);
  };
  if (formula.takes_other_columns() || std::ranges::none_of(formula.names, is_in_doubt)) return;
  const SlipFinder finder(formula, columns);
  for (std::size_t i = 0; i < formula.names.size(); ++i) {
    if (!is_in_doubt(formula.names[i])) continue;
    if (const auto reading = finder.other_reading(i)) {
      throw InputError(
          fmt::format("'{0}' could be {1} or a name of its own; write {1}, or ({0}) for the name",
                      printable(formula.names[i].text), printable(*reading)));
    }
  }
}

}  // namespace talweg
