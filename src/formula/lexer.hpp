// Formula text to tokens.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace talweg {

struct Token {
  enum class Kind {
    number,
    imaginary,    ///< As 2j.
    superscript,  ///< As the ² of x².
    name,
    quoted_name,  ///< In backticks, or as $2.
    text,         ///< In quotes.
    symbol,
    separator,  ///< A ';', or the end of a line that ends a statement.
    end,
  };

  Kind kind = Kind::end;
  std::string_view text;  ///< Without quotes. A symbol such as × has its plain form here.
  std::size_t offset = 0;
  std::size_t end = 0;
  double number = 0;

  [[nodiscard]] bool is(std::string_view symbol) const {
    return kind == Kind::symbol && text == symbol;
  }
  [[nodiscard]] bool is_word(std::string_view word) const {
    return kind == Kind::name && text == word;
  }
  [[nodiscard]] bool ends_statement() const { return kind == Kind::separator || kind == Kind::end; }
  /// Whether it needs a value on its right, and can have one on its left.
  [[nodiscard]] bool is_operator() const;
};

class Lexer {
 public:
  explicit Lexer(std::string_view text, std::size_t first = 0) : text_(text), offset_(first) {}

  Token next();

 private:
  /// Says whether it passed the end of a line.
  bool skip_space_and_comments();
  Token read_token();
  Token take(Token::Kind kind, std::size_t length);
  Token number();
  Token superscript();
  Token quoted(Token::Kind kind, std::string_view open, std::string_view close);
  Token column_by_place();
  Token symbol();

  std::string_view text_;
  std::size_t offset_;
  int open_brackets_ = 0;
  bool may_end_statement_ = false;
};

/// Throws an InputError that shows the formula with a caret under `offset`.
[[noreturn]] void fail_at(std::string_view text, std::size_t offset, const std::string& problem);

/// Whether a formula can hold the name without backticks.
bool is_plain_name(std::string_view name);

/// The name, in backticks if it needs them.
std::string written_name(std::string_view name);

}  // namespace talweg
