// Formula text to tokens.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace talweg {

struct Token {
  enum class Kind { number, name, quoted_name, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;  ///< Without the backticks of a quoted name.
  std::size_t offset = 0;
  double number = 0;

  [[nodiscard]] bool is(std::string_view symbol) const {
    return kind == Kind::symbol && text == symbol;
  }
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next();

  /// Throws an InputError that shows the formula with a caret under `offset`.
  [[noreturn]] void fail(std::size_t offset, const std::string& problem) const;

 private:
  void skip_space_and_comments();
  Token take(Token::Kind kind, std::size_t length);
  Token number();
  Token quoted_name();

  std::string_view text_;
  std::size_t offset_ = 0;
};

/// Whether a formula can hold the name without backticks.
bool is_plain_name(std::string_view name);

}  // namespace talweg
