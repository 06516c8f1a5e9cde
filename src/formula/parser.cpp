// Recursive descent, from the loosest binding to the tightest:
//   comparison = sum [("<" | "<=" | ">" | ">=" | "==" | "!=") sum]
//   sum        = product {("+" | "-") product}
//   product    = signed {("*" | "/") signed}
//   signed     = ("+" | "-") signed | atom [("^" | "**") signed]
//   atom       = number | name | name "(" arguments ")" | "(" comparison ")"
// Only nesting recurses, and it is limited.
#include "formula/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <unordered_map>

#include "formula/lexer.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

std::optional<Op> function_named(std::string_view name) {
  for (std::size_t i = 0; i < detail::kOperations.size(); ++i) {
    if (detail::kOperations[i].name == name) return static_cast<Op>(i);
  }
  return std::nullopt;
}

/// The function that a user most likely meant by an unknown name.
std::optional<std::string> suggested_function(std::string_view name) {
  if (name == "ln") return "log";
  if (name == "ifelse" || name == "where") return "if";
  if (name == "expit" || name == "logistic") return "sigmoid";
  if (name.starts_with("arc")) return suggested_function("a" + std::string(name.substr(3)));
  if (const auto dot = name.rfind('.'); dot != std::string_view::npos) {
    return suggested_function(name.substr(dot + 1));  // np.exp
  }
  std::vector<std::string> known;
  for (const detail::OpInfo& op : detail::kOperations) {
    if (!op.name.empty()) known.emplace_back(op.name);
  }
  return near_match(name, known);
}

class Parser {
 public:
  Parser(std::string_view text, const IsDeclared& is_declared)
      : lexer_(text), e_is_declared_(!is_declared || is_declared("e")) {
    if (text.size() > kMostFormulaBytes) {
      throw InputError(
          fmt::format("the formula is longer than the limit of {} MiB", kMostFormulaBytes >> 20));
    }
    advance();
    if (token_.kind == Token::Kind::end) throw InputError("the formula is empty");
  }

  Formula expression() {
    formula_.expression = comparison();
    if (token_.is("~") || token_.is("=")) {
      fail("an expression is needed here, such as x^2 + y^2; a model with two sides is for fit");
    }
    expect_end();
    return std::move(formula_);
  }

  Formula model() {
    formula_.response = comparison();
    for (Name& name : formula_.names) name.in_response = true;
    if (token_.kind == Token::Kind::end) fail("a model needs a response, as in y ~ a*x + b");
    if (!accept("~") && !accept("=")) fail_after_value("'~'");
    if (!accept(".")) formula_.expression = comparison();
    expect_end();
    return std::move(formula_);
  }

 private:
  void advance() { token_ = lexer_.next(); }

  bool accept(std::string_view symbol) {
    if (!token_.is(symbol)) return false;
    advance();
    return true;
  }

  [[noreturn]] void fail(const std::string& problem) const { lexer_.fail(token_.offset, problem); }

  [[noreturn]] void fail_after_value(std::string_view expected) const {
    if (token_.kind == Token::Kind::end) fail(fmt::format("{} is missing", expected));
    if (token_.kind != Token::Kind::symbol || token_.is("(")) {
      fail(fmt::format("an operator is missing before {}; a product is written with '*'",
                       quoted_text(token_.text)));
    }
    fail(fmt::format("expected {}, not '{}'", expected, token_.text));
  }

  void expect_end() const {
    if (token_.is(")")) fail("this ')' closes nothing");
    if (token_.kind != Token::Kind::end) fail_after_value("an operator");
    if (euler_offset_ && index_of_name_.contains("e")) {
      lexer_.fail(*euler_offset_,
                  "'e' could be Euler's number here, but is a name elsewhere; write exp(...) for a "
                  "power of the number, or (e) for the name");
    }
  }

  void expect_close() {
    if (!accept(")")) fail_after_value("')'");
  }

  [[nodiscard]] bool at_comparison() const {
    return token_.is("<") || token_.is("<=") || token_.is(">") || token_.is(">=") ||
           token_.is("==") || token_.is("!=");
  }

  NodeId comparison() {
    const NodeId left = sum();
    if (!at_comparison()) return left;
    const std::string_view symbol = token_.text;
    advance();
    const NodeId right = sum();
    if (at_comparison()) fail("comparisons cannot be chained; write (a < x)*(x < b)");
    Graph& graph = formula_.graph;
    if (symbol == "<") return graph.apply(Op::less, left, right);
    if (symbol == "<=") return graph.apply(Op::less_equal, left, right);
    if (symbol == ">") return graph.apply(Op::less, right, left);
    if (symbol == ">=") return graph.apply(Op::less_equal, right, left);
    return graph.apply(symbol == "==" ? Op::equal : Op::not_equal, left, right);
  }

  NodeId sum() {
    NodeId total = product();
    while (token_.is("+") || token_.is("-")) {
      const Op op = token_.is("+") ? Op::add : Op::subtract;
      advance();
      total = formula_.graph.apply(op, total, product());
    }
    return total;
  }

  NodeId product() {
    NodeId total = signed_power();
    while (token_.is("*") || token_.is("/")) {
      const Op op = token_.is("*") ? Op::multiply : Op::divide;
      advance();
      total = formula_.graph.apply(op, total, signed_power());
    }
    return total;
  }

  /// Takes `e` and one of these symbols after it, if that is Euler's number.
  bool accept_euler(std::initializer_list<std::string_view> symbols) {
    if (e_is_declared_ || token_.kind != Token::Kind::name || token_.text != "e") return false;
    const Token next = Lexer(lexer_).next();
    if (std::none_of(symbols.begin(), symbols.end(), [&](auto symbol) { return next.is(symbol); }))
      return false;
    euler_offset_ = token_.offset;
    advance();
    advance();
    return true;
  }

  /// In a^2 + e^2 it is more likely a name.
  NodeId power_of_euler(NodeId exponent) {
    if (formula_.graph[exponent].op == Op::constant) {
      lexer_.fail(euler_offset_.value_or(0),
                  "'e' could be Euler's number or a name here; write exp(...) for a power of the "
                  "number, or (e) for the name");
    }
    return formula_.graph.apply(Op::exp, exponent);
  }

  NodeId signed_power() {
    if (depth_++ > kDeepestNesting) {
      fail(fmt::format("the formula is nested deeper than the limit of {}", kDeepestNesting));
    }
    NodeId value = 0;
    if (accept("-")) {
      value = formula_.graph.apply(Op::negate, signed_power());
    } else if (accept("+")) {
      value = signed_power();
    } else if (accept_euler({"^", "**"})) {
      value = power_of_euler(signed_power());
    } else {
      value = atom();
      if (accept("^") || accept("**")) value = formula_.graph.apply(Op::pow, value, signed_power());
    }
    --depth_;
    return value;
  }

  NodeId atom() {
    const Token first = token_;
    if (first.kind == Token::Kind::end) fail("the formula ends where a value is needed");
    if (accept("(")) {
      const NodeId inner = comparison();
      expect_close();
      if (const Node node = formula_.graph[inner]; node.op == Op::parameter)
        formula_.names[node.index].bracketed = true;
      return inner;
    }
    if (first.kind == Token::Kind::symbol) {
      fail(fmt::format("expected a number, a name or '(', not '{}'", first.text));
    }
    advance();
    if (first.kind == Token::Kind::number) return formula_.graph.constant(first.number);
    if (first.kind == Token::Kind::name) {
      if (accept("(")) return call(first);
      if (first.text == "pi" || first.text == "π") {
        formula_.constants.emplace(first.text);
        return formula_.graph.constant(std::numbers::pi);
      }
    }
    return variable(first);
  }

  NodeId variable(const Token& token) {
    std::string text = normalized(token.text);
    const auto [entry, added] = index_of_name_.try_emplace(text, formula_.names.size());
    if (added) formula_.names.push_back({.text = std::move(text)});
    formula_.names[entry->second].quoted |= token.kind == Token::Kind::quoted_name;
    return formula_.graph.parameter(entry->second);
  }

  NodeId call(const Token& name) {
    const std::optional<Op> op = function_named(name.text);
    if (!op) fail_unknown_function(name);
    if (op == Op::pow && accept_euler({","})) {
      const NodeId exponent = comparison();
      expect_close();
      return power_of_euler(exponent);
    }
    std::vector<NodeId> arguments{comparison()};
    while (accept(",")) arguments.push_back(comparison());
    expect_close();

    const bool variadic = op == Op::min || op == Op::max;
    for (; variadic && arguments.size() > 2; arguments.pop_back()) {
      arguments[1] = formula_.graph.apply(*op, arguments[1], arguments.back());
    }
    const int arity = detail::info(*op).arity;
    if (std::ssize(arguments) != arity) {
      lexer_.fail(name.offset,
                  fmt::format("{} takes {} argument{}{}, not {}", name.text, arity,
                              arity > 1 ? "s" : "", variadic ? " or more" : "", arguments.size()));
    }
    arguments.resize(3);
    return formula_.graph.apply(*op, arguments[0], arguments[1], arguments[2]);
  }

  [[noreturn]] void fail_unknown_function(const Token& name) const {
    constexpr std::size_t kLongestFunctionName = 40;
    const auto suggestion = suggested_function(name.text.substr(0, kLongestFunctionName));
    const std::string advice = suggestion ? fmt::format("did you mean {}?", *suggestion)
                                          : "for a product, put '*' before the bracket";
    lexer_.fail(name.offset,
                fmt::format("there is no function {}; {}", quoted_text(name.text), advice));
  }

  Lexer lexer_;
  bool e_is_declared_;
  std::optional<std::size_t> euler_offset_;
  Token token_;
  Formula formula_;
  std::unordered_map<std::string, std::size_t> index_of_name_;
  int depth_ = 0;
};

}  // namespace

std::vector<std::string> Formula::name_texts() const {
  std::vector<std::string> texts;
  texts.reserve(names.size());
  for (const Name& name : names) texts.push_back(name.text);
  return texts;
}

Formula parse_expression(std::string_view text, const IsDeclared& is_declared) {
  return Parser(text, is_declared).expression();
}

Formula parse_model(std::string_view text, const IsDeclared& is_declared) {
  return Parser(text, is_declared).model();
}

}  // namespace talweg
