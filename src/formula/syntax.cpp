// Recursive descent, from the loosest binding to the tightest:
//   statement  = either [("~" | "=") (either | ".")]
//   either     = both {"or" both}
//   both       = negation {"and" negation}
//   negation   = "not" negation | comparison
//   comparison = sum [("<" | "<=" | ">" | ">=" | "==" | "!=") sum], with a text on one side at most
//   sum        = product {("+" | "-") product}
//   product    = signed {("*" | "/") signed}
//   signed     = ("+" | "-" | "√") signed | atom [superscript | "^" signed]
//   atom       = number | name | name "(" arguments ")" | name "[" arguments "]"
//              | "sum" "(" name "=" either ":" either "," either ")" | "(" either ")" | "|" either
//              "|"
// Constraints and equations are
//   relations  = chain {("and" | ",") chain} ["for" range {"," range}]
//   chain      = sum sign sum {sign sum}
//   range      = name "=" sum ":" sum
// Only nesting recurses, and it is limited.
#include "formula/syntax.hpp"

#include <fmt/format.h>

#include <utility>

#include "formula/lexer.hpp"
#include "formula/missing_operators.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

class StatementParser {
 public:
  StatementParser(std::string_view text, std::size_t first) : text_(text), lexer_(text, first) {
    if (text.size() - first > kMostFormulaBytes) {
      throw InputError(
          fmt::format("the formula is longer than the limit of {} MiB", kMostFormulaBytes >> 20));
    }
    advance();
  }

  std::vector<Statement> run() {
    std::vector<Statement> statements;
    while (token_.kind != Token::Kind::end) {
      if (token_.kind == Token::Kind::separator) {
        advance();
      } else {
        statements.push_back(statement());
      }
    }
    if (statements.empty()) throw InputError("the formula is empty");
    return statements;
  }

  std::vector<Relation> run_on_relations() {
    std::vector<Relation> all;
    while (token_.kind != Token::Kind::end) {
      if (token_.kind == Token::Kind::separator) {
        advance();
      } else {
        relations(all);
      }
    }
    return all;
  }

 private:
  using Kind = Postfix::Kind;

  void advance() {
    last_end_ = token_.end;
    token_ = lexer_.next();
  }

  [[nodiscard]] Token peek() const { return Lexer(lexer_).next(); }

  bool accept(std::string_view symbol) {
    if (!token_.is(symbol)) return false;
    advance();
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail_after_value(fmt::format("'{}'", symbol));
  }

  Postfix& emit(Kind kind, const Token& token) {
    return output_.emplace_back(Postfix{.kind = kind,
                                        .offset = static_cast<std::uint32_t>(token.offset),
                                        .number = token.number,
                                        .text = token.text});
  }

  void emit(Op op, const Token& token) { emit(Kind::operation, token).op = op; }

  [[noreturn]] void fail(const std::string& problem) const {
    fail_at(text_, token_.offset, problem);
  }

  [[noreturn]] void fail_after_value(std::string_view expected) const {
    if (token_.ends_statement()) fail(fmt::format("{} is missing", expected));
    if (token_.is_word("in") && (peek().is("(") || peek().is("[")))
      fail(R"(there is no 'in'; write the cases out, as in g == "a" or g == "b")");
    if (token_.kind != Token::Kind::symbol || token_.is("(") || token_.is("√"))
      fail(describe_missing_operator(text_, token_));
    fail(fmt::format("expected {}, not '{}'", expected, token_.text));
  }

  Statement statement() {
    Statement read{.offset = token_.offset};
    either();
    if (token_.is("~") || token_.is("=")) {
      read.kind = token_.is("~") ? Statement::Kind::observation : Statement::Kind::equation;
      read.left = std::exchange(output_, {});
      read.left_text = text_.substr(read.offset, last_end_ - read.offset);
      read.sign_offset = token_.offset;
      advance();
      if (token_.kind == Token::Kind::text && read.kind == Statement::Kind::equation)
        fail_at(text_, read.sign_offset, "a comparison is written with '=='");
      if (!accept(".")) either();
    }
    read.right = std::exchange(output_, {});
    if (token_.is(")")) fail("this ')' closes nothing");
    if (!token_.ends_statement()) fail_after_value("an operator");
    return read;
  }

  void relations(std::vector<Relation>& all) {
    const std::size_t first = all.size();
    chain(all);
    while (token_.is_word("and") || token_.is(",")) {
      advance();
      if (!token_.ends_statement()) chain(all);
    }
    if (token_.is_word("or"))
      fail("constraints hold all together, so there is no 'or'; solve each case on its own");
    if (token_.is_word("for")) {
      const std::vector<IndexRange> over = ranges();
      for (Relation& relation : std::span(all).subspan(first)) relation.ranges = over;
    }
    if (token_.is(")")) fail("this ')' closes nothing");
    if (!token_.ends_statement()) fail_after_value("an operator");
  }

  Expression side() {
    sum();
    return std::exchange(output_, {});
  }

  [[nodiscard]] std::optional<Relation::Sign> sign_of_relation() const {
    if (token_.is("!=")) fail("'!=' rules out only single points, so it cannot be a constraint");
    if (token_.is("<") || token_.is("<=")) return Relation::Sign::at_most;
    if (token_.is(">") || token_.is(">=")) return Relation::Sign::at_least;
    if (token_.is("=") || token_.is("==")) return Relation::Sign::equal;
    return std::nullopt;
  }

  void chain(std::vector<Relation>& all) {
    const std::size_t begin = token_.offset;
    std::size_t offset = begin;
    Expression left = side();
    const std::optional<Relation::Sign> sign = sign_of_relation();
    if (!sign && token_.ends_statement())
      fail("this has no right side; add one, as '= 0' or '<= 1'");
    if (!sign) fail_after_value("'=', '<=' or '>='");
    while (sign_of_relation()) {
      // As when the next line begins with '-'.
      if (offset > begin && text_.substr(begin, token_.offset - begin).find('\n') != text_.npos)
        fail("a line that begins with an operator continues the one before; end that one with ';'");
      if (sign_of_relation() != sign) fail("the signs of a chain must agree, as in 0 <= x <= 1");
      Statement sides{
          .kind = token_.is("=") ? Statement::Kind::equation : Statement::Kind::expression,
          .left = std::move(left),
          .offset = offset,
          .sign_offset = token_.offset};
      advance();
      const std::size_t right_offset = token_.offset;
      left = sides.right = side();
      all.push_back({std::move(sides), *sign, text_.substr(offset, last_end_ - offset)});
      offset = right_offset;
    }
  }

  std::vector<IndexRange> ranges() {
    std::vector<IndexRange> read;
    do {
      advance();
      if (token_.kind != Token::Kind::name || !peek().is("="))
        fail("a range is written as in x[i] <= x[i+1] for i = 1:9");
      if (std::ssize(read) == kDeepestNesting)
        fail(fmt::format("the ranges are nested deeper than the limit of {}", kDeepestNesting));
      IndexRange& range = read.emplace_back(IndexRange{emit(Kind::name, token_)});
      output_.clear();
      advance();
      expect("=");
      range.first = side();
      expect(":");
      range.last = side();
    } while (token_.is(","));
    return read;
  }

  /// Makes the last value 1 unless it is 0.
  void emit_truth(const Token& word, Op op = Op::not_equal) {
    emit(Kind::number, word).number = 0;
    emit(op, word);
  }

  void either() {
    both();
    while (token_.is_word("or")) join(Op::max, &StatementParser::both);
  }

  void both() {
    negation();
    while (token_.is_word("and")) join(Op::min, &StatementParser::negation);
  }

  void join(Op op, void (StatementParser::*operand)()) {
    const Token word = token_;
    advance();
    emit_truth(word);
    (this->*operand)();
    emit_truth(word);
    emit(op, word);
  }

  /// Before an operator, `not` is a name like any other.
  [[nodiscard]] bool at_negation() const {
    if (!token_.is_word("not")) return false;
    const Token next = peek();
    return next.is("(") || (next.kind != Token::Kind::symbol && !next.ends_statement());
  }

  void negation() {
    std::vector<Token> words;
    for (; at_negation(); advance()) words.push_back(token_);
    comparison();
    for (const Token& word : words) emit_truth(word, Op::equal);
  }

  [[nodiscard]] bool at_comparison() const {
    return token_.is("<") || token_.is("<=") || token_.is(">") || token_.is(">=") ||
           token_.is("==") || token_.is("!=");
  }

  void comparison() {
    const std::size_t first = output_.size();
    const Token leading = token_;
    const bool begins_with_text = leading.kind == Token::Kind::text;
    begins_with_text ? advance() : sum();
    if (!at_comparison()) {
      if (begins_with_text) fail_misplaced_text(leading);
      return;
    }
    const Token sign = token_;
    advance();
    if (token_.kind == Token::Kind::text) {
      emit_text(first, token_);
      advance();
    } else {
      sum();
      if (begins_with_text) emit_text(first, leading);
    }
    if (at_comparison()) fail("comparisons cannot be chained; write a < x and x < b");
    if (sign.text.starts_with('>') != begins_with_text) emit(Kind::swap, sign);
    if (sign.is("==") || sign.is("!="))
      return emit(sign.is("==") ? Op::equal : Op::not_equal, sign);
    emit(sign.text.ends_with('=') ? Op::less_equal : Op::less, sign);
  }

  /// The entries from `first` on are what it is compared with.
  void emit_text(std::size_t first, const Token& text) {
    if (output_.size() != first + 1 ||
        (output_.back().kind != Kind::name && output_.back().kind != Kind::quoted_name))
      fail_misplaced_text(text);
    output_.back().kind = Kind::compared;
    emit(Kind::text, text);
  }

  [[noreturn]] void fail_misplaced_text(const Token& text) const {
    fail_at(text_, text.offset,
            "a text in quotes can only be compared with a column, as in state == \"treated\"; a "
            "column's name goes in backticks");
  }

  void sum() {
    product();
    while (token_.is("+") || token_.is("-")) {
      const Token sign = token_;
      advance();
      product();
      emit(sign.is("+") ? Op::add : Op::subtract, sign);
    }
  }

  void product() {
    signed_power();
    while (token_.is("*") || token_.is("/")) {
      const Token sign = token_;
      advance();
      signed_power();
      emit(sign.is("*") ? Op::multiply : Op::divide, sign);
    }
  }

  void signed_power() {
    if (depth_++ > kDeepestNesting) {
      fail(fmt::format("the formula is nested deeper than the limit of {}", kDeepestNesting));
    }
    const Token first = token_;
    if (accept("-") || accept("√")) {
      signed_power();
      emit(first.is("-") ? Op::negate : Op::sqrt, first);
    } else if (accept("+")) {
      signed_power();
    } else {
      const std::size_t base = output_.size();
      atom();
      if (token_.is("^") || token_.kind == Token::Kind::superscript) {
        mark_base(base);
        exponent();
      }
    }
    --depth_;
  }

  /// If the entries from `first` on are one name, and not in brackets.
  void mark_base(std::size_t first) {
    if (output_.size() == first + 1) output_.back().is_base = !output_.back().is_bracketed;
  }

  void exponent() {
    const Token sign = token_;
    advance();
    if (sign.is("^")) {
      signed_power();
    } else {
      emit(Kind::number, sign);
    }
    emit(Op::pow, sign);
  }

  void atom() {
    const Token first = token_;
    if (first.ends_statement()) fail("the formula ends where a value is needed");
    if (first.kind == Token::Kind::text) fail_misplaced_text(first);
    if (first.is("(") || first.is("|")) return bracket();
    if (first.kind == Token::Kind::symbol || first.kind == Token::Kind::superscript)
      fail(fmt::format("expected a number, a name or '(', not '{}'", first.text));
    advance();
    if (first.kind == Token::Kind::name) return after_name(first);
    const Kind numeric = first.kind == Token::Kind::number ? Kind::number : Kind::imaginary;
    emit(first.kind == Token::Kind::quoted_name ? Kind::quoted_name : numeric, first);
  }

  void bracket() {
    const Token open = token_;
    const std::size_t first = output_.size();
    advance();
    either();
    expect(open.is("(") ? ")" : "|");
    if (open.is("|")) return emit(Op::abs, open);
    output_.back().is_bracketed |= output_.size() == first + 1;
  }

  void after_name(const Token& name) {
    if (accept("[")) {
      const std::uint32_t count = indices();
      emit(Kind::indexed_name, name).count = count;
    } else if (!accept("(")) {
      emit(Kind::name, name);
    } else if (name.text == "sum" && token_.kind == Token::Kind::name && peek().is("=")) {
      sum_over_index();
    } else {
      const std::uint32_t count = arguments(name);
      emit(Kind::call, name).count = count;
    }
  }

  std::uint32_t indices() {
    std::uint32_t count = 0;
    do {
      const bool is_word = token_.kind == Token::Kind::name || token_.kind == Token::Kind::text ||
                           token_.kind == Token::Kind::quoted_name;
      if (is_word && !token_.text.empty() && (peek().is(",") || peek().is("]"))) {
        emit(token_.kind == Token::Kind::name ? Kind::name : Kind::quoted_name, token_).is_index =
            true;
        advance();
      } else {
        either();
      }
      ++count;
    } while (accept(","));
    expect("]");
    return count;
  }

  std::uint32_t arguments(const Token& name) {
    const std::size_t first = output_.size();
    either();
    if (name.text == "pow") mark_base(first);
    std::uint32_t count = 1;
    for (; accept(","); ++count) either();
    expect(")");
    return count;
  }

  void sum_over_index() {
    const Token index = token_;
    advance();
    expect("=");
    either();
    expect(":");
    either();
    expect(",");
    const std::size_t place = output_.size();
    emit(Kind::sum, index);
    either();
    expect(")");
    output_[place].count = static_cast<std::uint32_t>(output_.size() - place - 1);
  }

  std::string_view text_;
  Lexer lexer_;
  Token token_;
  std::size_t last_end_ = 0;
  Expression output_;
  int depth_ = 0;
};

}  // namespace

std::vector<Statement> parse_statements(std::string_view text) {
  return StatementParser(text, 0).run();
}

std::vector<Relation> parse_relations(std::string_view text, std::size_t first) {
  return StatementParser(text, first).run_on_relations();
}

}  // namespace talweg
