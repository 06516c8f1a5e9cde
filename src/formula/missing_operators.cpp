#include "formula/missing_operators.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "formula/functions.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

bool is_factor(const Token& token) {
  if (token.is_word("and") || token.is_word("or") || token.is_word("not")) return false;
  return token.kind == Token::Kind::number || token.kind == Token::Kind::imaginary ||
         token.kind == Token::Kind::name || token.kind == Token::Kind::quoted_name;
}

bool lacks_product_sign(const Token& left, const Token& right) {
  const bool ends_value =
      is_factor(left) || left.is(")") || left.is("]") || left.kind == Token::Kind::superscript;
  const bool is_call = left.kind == Token::Kind::name && right.is("(");
  return ends_value && !is_call && (is_factor(right) || right.is("(") || right.is("√"));
}

class Corrector {
 public:
  /// Of the statement that holds `offset`.
  Corrector(std::string_view formula, std::size_t offset) : formula_(formula) {
    Lexer lexer(formula);
    for (Token token = lexer.next();; token = lexer.next()) {
      tokens_.push_back(token);
      if (!token.ends_statement()) continue;
      if (token.offset > offset) break;
      tokens_.clear();
    }
  }

  std::string run() {
    while (!tokens_[next_].ends_statement()) {
      const Token& token = tokens_[next_];
      if (next_ > 0) add_gap(tokens_[next_ - 1], token);
      add_item();
    }
    return corrected_;
  }

 private:
  [[nodiscard]] std::string_view written(std::size_t first, std::size_t last) const {
    return formula_.substr(tokens_[first].offset, tokens_[last].end - tokens_[first].offset);
  }

  void add_gap(const Token& left, const Token& right) {
    if (lacks_product_sign(left, right)) {
      corrected_ += '*';
    } else if (left.end < right.offset) {
      corrected_ += ' ';
    }
  }

  /// How many tokens from `first` on make a power such as ² or ^2.
  [[nodiscard]] std::size_t power_at(std::size_t first) const {
    if (tokens_[first].kind == Token::Kind::superscript) return 1;
    return tokens_[first].is("^") && tokens_[first + 1].kind == Token::Kind::number ? 2 : 0;
  }

  /// One token, or a function with its argument, as in `sin 2x`, `sin²(x)` and `sin⁻¹(x)`.
  void add_item() {
    const std::size_t name = next_++;
    corrected_ += written(name, name);
    if (tokens_[name].kind != Token::Kind::name || !is_built_in(tokens_[name].text)) return;
    const std::size_t power = power_at(next_);
    const Token& argument = tokens_[next_ + power];
    if (!is_factor(argument) && !(power > 0 && argument.is("("))) return;
    const bool is_inverse = power == 1 && tokens_[next_].number == -1 &&
                            is_built_in("arc" + std::string(tokens_[name].text));
    if (is_inverse) corrected_.insert(corrected_.size() - tokens_[name].text.size(), "arc");
    next_ += power;
    argument.is("(") ? add_bracket() : add_factors();
    if (power > 0 && !is_inverse) corrected_ += written(name + 1, name + power);
  }

  void add_bracket() {
    const std::size_t first = next_;
    for (int open = 0; !tokens_[next_].ends_statement() && (open > 0 || next_ == first); ++next_) {
      if (tokens_[next_].is("(")) ++open;
      if (tokens_[next_].is(")")) --open;
    }
    corrected_ += written(first, next_ - 1);
  }

  /// As far as the next function, as in `sin x cos x`.
  void add_factors() {
    char before = '(';
    do {
      corrected_ += std::exchange(before, '*');
      const std::size_t length = 1 + power_at(next_ + 1);
      corrected_ += written(next_, next_ + length - 1);
      next_ += length;
    } while (is_factor(tokens_[next_]) && !is_built_in(tokens_[next_].text));
    corrected_ += ')';
  }

  std::string_view formula_;
  std::vector<Token> tokens_;  ///< The last ends the statement.
  std::size_t next_ = 0;
  std::string corrected_;
};

}  // namespace

std::string describe_missing_operator(std::string_view formula, const Token& token) {
  constexpr std::size_t kLongestShown = 200;
  const std::string corrected = Corrector(formula, token.offset).run();
  const bool has_changed = formula.find(corrected) == std::string_view::npos;
  return fmt::format("an operator or a bracket is missing before {}; {}", quoted_text(token.text),
                     has_changed && corrected.size() <= kLongestShown
                         ? "write " + printable(corrected)
                         : "a product is written with '*'");
}

}  // namespace talweg
