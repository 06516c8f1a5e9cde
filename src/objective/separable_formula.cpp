#include "objective/separable_formula.hpp"

#include <algorithm>
#include <bit>

#include "formula/weighted_terms.hpp"
#include "objective/subscripts.hpp"

namespace talweg {
namespace {

using TermForm = SeparableFormula::Form;

/// A term with more variables has thousands of second derivatives to compile.
constexpr std::size_t kMostVariablesInTerm = 64;

/// A term apart from its constants and the names of its variables. Its nodes are in the order in
/// which they are finished by a walk that takes each node's operands in turn.
struct Shape {
  std::vector<Node> nodes;  ///< Their arguments are places in this list.
  std::vector<double> constants;
  std::vector<std::size_t> names;

  /// Equal for equal shapes.
  [[nodiscard]] std::vector<std::uint64_t> key() const {
    std::vector<std::uint64_t> words;
    for (const Node& node : nodes) {
      words.push_back(static_cast<std::uint64_t>(node.op));
      words.insert(words.end(), node.operands().begin(), node.operands().end());
      if (node.op == Op::constant) words.push_back(std::bit_cast<std::uint64_t>(node.value));
    }
    return words;
  }
};

/// A constant becomes a column, unless it is an exponent, on which the arithmetic depends.
class ShapeReader {
 public:
  explicit ShapeReader(const Graph& graph) : graph_(graph), places_(graph.size(), kUnseen) {}

  Shape read(NodeId root) {
    Shape shape;
    std::vector<NodeId> open{root};
    std::vector<NodeId> seen;
    while (!open.empty()) {
      Node node = graph_[open.back()];
      const auto operands = node.operands();
      const auto next = std::ranges::find_if(operands, [this](NodeId operand) {
        return places_[operand] == kUnseen && graph_[operand].op != Op::constant;
      });
      if (next != operands.end()) {
        open.push_back(*next);
        continue;
      }
      for (std::size_t k = 0; k < operands.size(); ++k)
        node.arguments[k] = place_of(operands[k], k == 1 && keeps_second(node.op), shape);
      if (node.op == Op::parameter) {
        shape.names.push_back(node.index);
        node.index = static_cast<std::uint32_t>(shape.names.size() - 1);
      }
      places_[open.back()] = add(node, shape);
      seen.push_back(open.back());
      open.pop_back();
    }
    for (const NodeId id : seen) places_[id] = kUnseen;
    return shape;
  }

 private:
  static constexpr NodeId kUnseen = std::numeric_limits<NodeId>::max();

  /// An exponent, or the order of a special function.
  static bool keeps_second(Op op) { return op == Op::pow || op == Op::polygamma || op > Op::mod; }

  static NodeId add(const Node& node, Shape& shape) {
    shape.nodes.push_back(node);
    return static_cast<NodeId>(shape.nodes.size() - 1);
  }

  NodeId place_of(NodeId operand, bool keeps_constant, Shape& shape) const {
    const Node node = graph_[operand];
    if (node.op != Op::constant) return places_[operand];
    if (keeps_constant) return add(node, shape);
    shape.constants.push_back(node.value);
    return add({.op = Op::column, .index = static_cast<std::uint32_t>(shape.constants.size() - 1)},
               shape);
  }

  const Graph& graph_;
  std::vector<NodeId> places_;
};

/// The terms of one shape. Their last constant is the weight.
struct LikeShapes {
  Shape shape;
  std::vector<std::vector<double>> constants;
  std::vector<std::vector<std::size_t>> uses;  ///< For each parameter, for each term.

  [[nodiscard]] TermForm form(VariableTable& table) const {
    TermForm made{.rows = constants.back().size()};
    std::vector<NodeId> columns;
    for (const std::vector<double>& column : constants) {
      const bool is_uniform = std::ranges::count(column, column[0]) == std::ssize(column);
      columns.push_back(is_uniform ? made.graph.constant(column[0])
                                   : made.graph.column(made.columns.size()));
      if (!is_uniform) made.columns.push_back(column);
    }
    std::vector<NodeId> ids;
    for (const Node& node : shape.nodes) {
      const auto [a, b, c] = node.arguments;
      switch (node.op) {
        case Op::constant: ids.push_back(made.graph.constant(node.value)); break;
        case Op::column: ids.push_back(columns[node.index]); break;
        case Op::parameter: ids.push_back(made.graph.parameter(node.index)); break;
        default: ids.push_back(made.graph.apply(node.op, ids[a], ids[b], ids[c]));
      }
    }
    made.term = made.graph.apply(Op::multiply, columns.back(), ids.back());
    for (const std::vector<std::size_t>& of_parameter : uses) {
      std::vector<SparseIndex>& variables = made.variables.emplace_back();
      for (const std::size_t use : of_parameter) variables.push_back(table.variables_of(use)[0]);
    }
    return made;
  }
};

class Separator {
 public:
  Separator(const Formula& formula, std::string_view text)
      : formula_(formula), text_(text), graph_(formula.graph), table_(formula, text) {}

  std::optional<SeparableFormula> run() {
    const std::optional<std::vector<WeightedTerm>> terms = weighted_terms(formula_, graph_);
    if (!terms) return std::nullopt;
    // A part that many terms share is computed for each of them.
    constexpr std::size_t kMostRepeats = 20;
    nodes_left_ = kMostRepeats * graph_.size();
    ShapeReader reader(graph_);
    for (const WeightedTerm& term : *terms) {
      if (term.sums.empty() && !add_written_out(reader.read(term.node), graph_[term.weight].value))
        return std::nullopt;
    }
    for (const WeightedTerm& term : *terms) {
      if (!term.sums.empty() && !add_of_long_sum(term)) return std::nullopt;
    }
    if (!table_.number_variables()) return std::nullopt;

    SeparableFormula separable{std::move(table_.names), std::move(table_.constants)};
    for (const LikeShapes& like : like_shapes_) separable.forms.push_back(like.form(table_));
    for (auto& [form, uses] : of_long_sums_) {
      for (const std::size_t use : uses)
        form.variables.push_back(std::move(table_.variables_of(use)));
      separable.forms.push_back(std::move(form));
    }
    return separable;
  }

 private:
  [[nodiscard]] bool can_be_element(const std::vector<std::size_t>& names) const {
    return names.size() <= kMostVariablesInTerm &&
           std::ranges::none_of(
               names, [this](std::size_t name) { return formula_.long_sums.contains(name); });
  }

  bool add_written_out(Shape shape, double weight) {
    if (!can_be_element(shape.names) || shape.nodes.size() > nodes_left_) return false;
    nodes_left_ -= shape.nodes.size();
    shape.constants.push_back(weight);
    const auto [place, is_new] = places_.try_emplace(shape.key(), like_shapes_.size());
    if (is_new) {
      like_shapes_.push_back({shape, std::vector<std::vector<double>>(shape.constants.size()),
                              std::vector<std::vector<std::size_t>>(shape.names.size())});
    }
    LikeShapes& like = like_shapes_[place->second];
    for (std::size_t k = 0; k < shape.constants.size(); ++k)
      like.constants[k].push_back(shape.constants[k]);
    for (std::size_t k = 0; k < shape.names.size(); ++k) {
      const auto [use, is_first] = single_uses_.try_emplace(shape.names[k]);
      if (is_first) use->second = table_.add_use(graph_, shape.names[k], one_row_);
      like.uses[k].push_back(use->second);
    }
    return true;
  }

  bool add_of_long_sum(const WeightedTerm& term) {
    const IndexRows rows(graph_, term.sums, text_);
    if (rows.count() == 0) return true;
    TermForm form{.rows = rows.count()};
    std::vector<std::size_t> names;
    const NodeId weighted = graph_.apply(Op::multiply, term.weight, term.node);
    form.term = form.graph.copy_from(graph_, weighted, [&](const Node& leaf) {
      if (leaf.op == Op::parameter) {
        names.push_back(leaf.index);
        return form.graph.parameter(names.size() - 1);
      }
      form.columns.push_back(rows.column(leaf.index));
      return form.graph.column(form.columns.size() - 1);
    });
    if (!can_be_element(names)) return false;
    std::vector<std::size_t> uses;
    uses.reserve(names.size());
    for (const std::size_t name : names) uses.push_back(table_.add_use(graph_, name, rows));
    of_long_sums_.emplace_back(std::move(form), std::move(uses));
    return true;
  }

  const Formula& formula_;
  std::string_view text_;
  Graph graph_;
  VariableTable table_;
  IndexRows one_row_{graph_, {}, text_};
  std::size_t nodes_left_ = 0;
  std::unordered_map<std::size_t, std::size_t> single_uses_;
  std::map<std::vector<std::uint64_t>, std::size_t> places_;
  std::vector<LikeShapes> like_shapes_;
  std::vector<std::pair<TermForm, std::vector<std::size_t>>> of_long_sums_;
};

}  // namespace

std::optional<SeparableFormula> separate(const Formula& formula, std::string_view text) {
  return Separator(formula, text).run();
}

}  // namespace talweg
