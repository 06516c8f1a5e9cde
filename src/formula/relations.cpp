#include "formula/relations.hpp"

#include <algorithm>

#include "formula/expansion.hpp"
#include "formula/functions.hpp"
#include "formula/lexer.hpp"

namespace talweg {
namespace {

/// As a report shows it: on one line, and without its comments.
std::string one_line(std::string_view text) {
  if (text.find('\n') == std::string_view::npos) return std::string(text);
  std::string line;
  Lexer lexer(text);
  std::size_t last_end = 0;
  for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
    if (token.offset > last_end) line += ' ';
    line += text.substr(token.offset, token.end - token.offset);
    last_end = token.end;
  }
  return line;
}

void expand(Conditions& read, std::span<const Statement> definitions,
            std::span<const Relation> relations, const IsDeclared& is_declared) {
  Expansion expansion(read.text, is_declared, read.formula);
  expansion.define_all(definitions);
  for (const Relation& relation : relations) {
    const Statement& sides = relation.sides;
    const auto value_of = [&](const Expression& side) {
      return expansion.real(expansion.evaluate(side), sides.offset, "each side");
    };
    const std::string text = one_line(relation.text);
    expansion.for_each_index(relation.ranges, "", [&](const std::string& indices) {
      const NodeId left = value_of(sides.left);
      const NodeId right = value_of(sides.right);
      read.list.push_back(
          {read.formula.graph.apply(Op::subtract, left, right), relation.sign, text + indices});
    });
  }
  expansion.refuse_doubtful_e();
  if (!read.formula.comparisons.empty())
    fail_at(read.text, read.formula.comparisons[0].offset, "a constraint cannot compare texts");
}

bool is_made_of_numbers(const Expression& expression) {
  return std::ranges::all_of(expression, [](const Postfix& entry) {
    return entry.kind == Postfix::Kind::number || entry.kind == Postfix::Kind::operation;
  });
}

}  // namespace

Conditions parse_constraints(std::string_view formula, std::string_view constraints,
                             const IsDeclared& is_declared) {
  Conditions read;
  std::vector<Statement> definitions;
  // A message then shows the formula only if the constraints may use it.
  const bool may_define = formula.find('=') != std::string_view::npos;
  if (may_define) read.text = std::string(formula) + " subject to ";
  const std::size_t first = read.text.size();
  read.text += constraints;
  if (may_define)
    definitions = parse_statements(std::string_view(read.text).substr(0, formula.size()));
  std::erase_if(definitions, [](const Statement& statement) {
    return statement.kind != Statement::Kind::equation || !is_head(statement) ||
           statement.right.empty();
  });
  expand(read, definitions, parse_relations(read.text, first), is_declared);
  return read;
}

Conditions parse_equations(std::string_view equations, const IsDeclared& is_declared) {
  Conditions read{.text = std::string(equations)};
  std::vector<Statement> definitions;
  std::vector<Relation> relations;
  std::set<std::string_view> defined;
  for (Relation& relation : parse_relations(read.text, 0)) {
    Statement& sides = relation.sides;
    const bool has_head =
        sides.kind == Statement::Kind::equation && relation.ranges.empty() && is_head(sides);
    Postfix& head = sides.left.back();
    if (has_head && head.kind == Postfix::Kind::call && !is_built_in(head.text) &&
        defined.insert(head.text).second) {
      definitions.push_back(std::move(sides));
      continue;
    }
    // A line such as n = 10 can give the limit of a sum, and is an equation too.
    if (has_head && head.kind == Postfix::Kind::name && is_made_of_numbers(sides.right) &&
        defined.insert(head.text).second) {
      definitions.push_back(sides);
      head.kind = Postfix::Kind::quoted_name;  // Which no definition replaces.
    }
    relations.push_back(std::move(relation));
  }
  if (relations.empty()) throw InputError("there is no equation to solve, such as cos(x) = x");
  expand(read, definitions, relations, is_declared);
  return read;
}

}  // namespace talweg
