// What the statements of a formula are to `minimize`, and to `fit`.
#include "formula/parser.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formula/equations.hpp"
#include "formula/expansion.hpp"
#include "formula/lexer.hpp"
#include "formula/structure.hpp"

namespace talweg {
namespace {

using StatementKind = Statement::Kind;

std::vector<NodeId> nodes_of_value(const Value& value) {
  const auto* number = std::get_if<Complex>(&value);
  if (number == nullptr) return std::get<Distribution>(value).all_arguments();
  return number->im ? std::vector{number->re, *number->im} : std::vector{number->re};
}

class ModelReader {
 public:
  ModelReader(std::string_view text, const IsDeclared& is_declared)
      : text_(text), statements_(parse_statements(text)), expansion_(text, is_declared, formula_) {}

  Formula run() {
    if (statements_.size() == 1 && statements_[0].kind == StatementKind::equation)
      statements_[0].kind = StatementKind::observation;
    for (const Statement& statement : statements_) {
      if (statement.kind == StatementKind::expression) fail_without_response(statement);
    }
    const Statement last = statements_.back();
    const EquationReader equations(text_, statements_);
    const std::vector<Expansion::Defined*> definitions = expansion_.define_all(statements_);
    if (!equations.empty()) equations.define_states(expansion_, formula_);
    for (Statement& statement : statements_) {
      if (statement.kind != StatementKind::observation) continue;
      equations.read_states_as_columns(statement.left);
      observe(statement);
    }
    if (formula_.observations.empty()) fail_without_response(last);
    if (formula_.equations) require_observed_state();
    mark_responses();
    list_definitions(definitions);
    expansion_.refuse_doubtful_e();
    return std::move(formula_);
  }

 private:
  [[noreturn]] void fail_without_response(const Statement& statement) const {
    const bool is_equation = statement.kind == StatementKind::equation;
    if (formula_.equations) {
      fail_at(text_, statement.offset,
              fmt::format("the equations need a line that says what was measured, as in y ~ {}",
                          printable(formula_.graph.equations->states.front())));
    }
    fail_at(text_, is_equation ? statement.sign_offset : statement.offset,
            is_equation ? "beside definitions, a response is written with '~', as in y ~ a*x + b"
                        : "a model needs a response, as in y ~ a*x + b");
  }

  void require_observed_state() const {
    bool is_observed = false;
    for (const Observation& line : formula_.observations) {
      if (!solutions_in(formula_.graph, {&line.response, 1}).empty()) {
        fail_at(text_, line.offset,
                "a state goes right of '~', and the column that measures it left, as in conc ~ C");
      }
      is_observed |= !solutions_in(formula_.graph, line.distribution.all_arguments()).empty();
    }
    if (!is_observed)
      fail_at(text_, formula_.observations.front().offset,
              "no '~' line uses a state of the equations");
  }

  void observe(const Statement& statement) {
    Observation whole{label_of(statement.left_text), statement.offset};
    const Value left = expansion_.evaluate(statement.left);
    if (statement.right.empty()) {
      if (statements_.size() > 1)
        fail_at(text_, statement.sign_offset, "a model with '.' has no other statement");
    } else {
      const Value right = expansion_.evaluate(statement.right);
      const auto* observed = std::get_if<Complex>(&left);
      const auto* predicted = std::get_if<Complex>(&right);
      // A column is real, but a constant is as complex as its other side.
      if (observed != nullptr && predicted != nullptr &&
          (observed->im || (predicted->im && formula_.graph[observed->re].op == Op::constant)))
        return observe_parts(whole, *observed, *predicted);
      whole.distribution =
          predicted == nullptr
              ? std::get<Distribution>(right)
              : Distribution{.arguments = {expansion_.real(right, statement.sign_offset,
                                                           "the model of a real response")}};
    }
    whole.response = expansion_.real(left, statement.offset, "this response");
    formula_.observations.push_back(std::move(whole));
  }

  static std::string label_of(std::string_view left) {
    std::string label(left);
    std::erase(label, '`');
    return label;
  }

  void observe_parts(const Observation& whole, Complex observed, Complex predicted) {
    const NodeId zero = formula_.graph.constant(0);
    const auto add = [&](Part part, const char* function, NodeId left, NodeId right) {
      const Node node = formula_.graph[left];
      std::string name = node.op == Op::parameter ? formula_.names[node.index].text
                                                  : fmt::format("{}({})", function, whole.name);
      formula_.observations.push_back(
          {std::move(name), whole.offset, left, {.arguments = {right}}, part});
    };
    add(Part::real, "re", observed.re, predicted.re);
    add(Part::imaginary, "im", observed.im.value_or(zero), predicted.im.value_or(zero));
  }

  /// A name that one line has on its left, and another only on its right, may be a parameter.
  void mark_responses() {
    std::vector<bool> is_fitted(formula_.names.size());
    for (const Observation& line : formula_.observations) {
      const auto left = leaves_of(formula_.graph, {&line.response, 1}, Op::parameter);
      for (const std::size_t i : left) formula_.names[i].in_response = true;
      if (formula_.observations.size() == 1) return;
      const std::vector<NodeId> right = line.distribution.all_arguments();
      for (const std::size_t i : leaves_of(formula_.graph, right, Op::parameter))
        is_fitted[i] = is_fitted[i] || !std::ranges::binary_search(left, i);
    }
    std::set<std::string> indexed_bases;
    for (std::size_t i = 0; i < is_fitted.size(); ++i) {
      if (is_fitted[i] && !formula_.names[i].indices.empty())
        indexed_bases.insert(formula_.names[i].base());
    }
    for (std::size_t i = 0; i < is_fitted.size(); ++i) {
      Name& name = formula_.names[i];
      const bool is_element = name.text.ends_with(']') && indexed_bases.contains(name.base());
      if (is_fitted[i] || is_element) name.in_response = false;
    }
  }

  void list_definitions(std::vector<Expansion::Defined*> definitions) {
    std::erase_if(definitions, [](const auto* defined) { return !defined->arguments.empty(); });
    for (const Expansion::Defined* defined : definitions) {
      formula_.definitions.push_back({.name = defined->name,
                                      .offset = defined->statement->offset,
                                      .is_observed = defined->value.has_value(),
                                      .has_label = defined->has_label});
    }
    formula_.observed_names = formula_.names.size();
    for (std::size_t k = 0; k < definitions.size(); ++k) {
      const Value value = expansion_.evaluate(*definitions[k]);
      Definition& definition = formula_.definitions[k];
      definition.nodes = nodes_of_value(value);
      definition.is_real = std::holds_alternative<Complex>(value) && definition.nodes.size() == 1;
    }
  }

  std::string_view text_;
  std::vector<Statement> statements_;
  Formula formula_;
  Expansion expansion_;
};

Formula read_expression(std::string_view text, const IsDeclared& is_declared,
                        std::optional<int> most_written_out) {
  const std::vector<Statement> statements = parse_statements(text);
  Formula formula;
  Expansion expansion(text, is_declared, formula);
  expansion.most_written_out = most_written_out;
  for (const Statement& statement : statements) {
    const bool is_definition = statement.kind == StatementKind::equation && is_head(statement);
    if (statement.kind != StatementKind::expression && !is_definition) {
      fail_at(text, statement.sign_offset,
              "an expression is needed here, such as x^2 + y^2; a model with two sides is for fit");
    }
    if (!is_definition && &statement != &statements.back()) {
      fail_at(text, statement.offset,
              "only definitions can come before the last line; to continue a line, end it with an "
              "operator");
    }
  }
  const std::vector<Expansion::Defined*> definitions = expansion.define_all(statements);
  for (const Expansion::Defined* defined : definitions) {
    if (defined->has_label) fail_at(text, defined->statement->offset, kOneElementAtATime);
  }
  const Value value = definitions.size() == statements.size()
                          ? expansion.evaluate(*definitions.back())
                          : expansion.evaluate(statements.back().right);
  formula.expression = expansion.real(value, statements.back().offset, "the formula");
  if (most_written_out) expansion.list_defined_elements();
  expansion.refuse_doubtful_e();
  return formula;
}

}  // namespace

std::vector<std::string> Formula::name_texts() const {
  std::vector<std::string> texts;
  texts.reserve(names.size());
  for (const Name& name : names) texts.push_back(name.text);
  return texts;
}

Formula parse_row_expression(std::string_view text, const IsDeclared& is_declared) {
  return read_expression(text, is_declared, std::nullopt);
}

std::optional<Formula> parse_with_long_sums(std::string_view text, const IsDeclared& is_declared,
                                            int most_written_out) {
  if (text.find("sum") == std::string_view::npos) return std::nullopt;
  try {
    Formula formula = read_expression(text, is_declared, most_written_out);
    const auto has_label = [](const Name& name) { return !name.indices.empty(); };
    if (formula.long_sums.empty() || !formula.comparisons.empty() ||
        std::ranges::any_of(formula.names, has_label))
      return std::nullopt;
    return formula;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Formula parse_expression(std::string_view text, const IsDeclared& is_declared) {
  Formula formula = parse_row_expression(text, is_declared);
  if (!formula.comparisons.empty())
    fail_at(text, formula.comparisons[0].offset, "only a column of a fit's data can hold text");
  for (const Name& name : formula.names) {
    if (!name.indices.empty())
      fail_at(text, name.offset,
              "without data, an index must be a whole number, as that of a sum is");
  }
  return formula;
}

Formula parse_model(std::string_view text, const IsDeclared& is_declared) {
  return ModelReader(text, is_declared).run();
}

}  // namespace talweg
