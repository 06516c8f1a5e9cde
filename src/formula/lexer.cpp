#include "formula/lexer.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"
#include "talweg/base.hpp"

namespace talweg {
namespace {

struct Character {
  utf8proc_int32_t code = -1;
  utf8proc_category_t category = UTF8PROC_CATEGORY_CN;
  std::size_t length = 1;
};

Character first_character(std::string_view text) {
  Character first;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &first.code);
  if (length > 0) {
    first.category = utf8proc_category(first.code);
    first.length = static_cast<std::size_t>(length);
  }
  return first;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Letters and '_' begin a name; marks, digits and '.' (as in R's Sepal.Length) may follow.
std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    const Character c = first_character(text.substr(length));
    const bool letter =
        c.code == '_' || (c.category >= UTF8PROC_CATEGORY_LU && c.category <= UTF8PROC_CATEGORY_LO);
    const bool subscript = c.code >= 0x2080 && c.code <= 0x2089;
    const bool follower =
        c.code == '.' || subscript ||
        (c.category >= UTF8PROC_CATEGORY_MN && c.category <= UTF8PROC_CATEGORY_ND);
    if (!letter && !(follower && length > 0)) break;
    length += c.length;
  }
  return length;
}

bool is_continuation_byte(char c) { return (static_cast<unsigned char>(c) & 0xc0) == 0x80; }

}  // namespace

bool is_plain_name(std::string_view name) {
  return !name.empty() && name != "pi" && name_length(name) == name.size();
}

Token Lexer::next() {
  skip_space_and_comments();
  const std::string_view rest = text_.substr(offset_);
  if (rest.empty()) return take(Token::Kind::end, 0);
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return number();
  }
  if (rest[0] == '`') return quoted_name();
  if (const std::size_t length = name_length(rest)) return take(Token::Kind::name, length);
  for (const std::string_view symbol : {"**", "<=", ">=", "==", "!="}) {
    if (rest.starts_with(symbol)) return take(Token::Kind::symbol, 2);
  }
  if (std::string_view("+-*/^(),<>~=.").find(rest[0]) != std::string_view::npos) {
    return take(Token::Kind::symbol, 1);
  }
  fail(offset_, fmt::format("{} has no meaning in a formula; the operators are + - * / ^, and a "
                            "column name that holds other characters goes in backticks",
                            quoted_text(rest.substr(0, first_character(rest).length))));
}

void Lexer::skip_space_and_comments() {
  while (offset_ < text_.size()) {
    const Character c = first_character(text_.substr(offset_));
    constexpr utf8proc_int32_t kByteOrderMark = 0xfeff;
    if (c.code == '#') {
      offset_ = std::min(text_.find_first_of("\r\n", offset_), text_.size());
    } else if (c.category == UTF8PROC_CATEGORY_ZS || (c.code >= '\t' && c.code <= '\r') ||
               c.code == kByteOrderMark) {
      offset_ += c.length;
    } else {
      return;
    }
  }
}

Token Lexer::take(Token::Kind kind, std::size_t length) {
  const Token token{.kind = kind, .text = text_.substr(offset_, length), .offset = offset_};
  offset_ += length;
  return token;
}

Token Lexer::number() {
  const char* begin = text_.data() + offset_;
  double value = 0;
  const auto parsed = fast_float::from_chars(begin, text_.data() + text_.size(), value);
  if (!std::isfinite(value)) fail(offset_, "this number is too large");
  Token token = take(Token::Kind::number, static_cast<std::size_t>(parsed.ptr - begin));
  token.number = value;
  return token;
}

Token Lexer::quoted_name() {
  const std::size_t close = text_.find('`', offset_ + 1);
  if (close == std::string_view::npos) fail(offset_, "this backtick is never closed");
  if (close == offset_ + 1) fail(offset_, "there is no name between these backticks");
  Token token = take(Token::Kind::quoted_name, close + 1 - offset_);
  token.text = token.text.substr(1, token.text.size() - 2);
  return token;
}

void Lexer::fail(std::size_t offset, const std::string& problem) const {
  constexpr std::size_t kContext = 60;
  std::size_t begin = offset > kContext ? offset - kContext : 0;
  std::size_t end = std::min(text_.size(), offset + kContext);
  while (begin < offset && is_continuation_byte(text_[begin])) ++begin;
  while (end > offset && end < text_.size() && is_continuation_byte(text_[end])) --end;

  const auto on_one_line = [this](std::size_t from, std::size_t to) {
    std::string part(text_.substr(from, to - from));
    std::replace_if(
        part.begin(), part.end(), [](char c) { return c >= '\t' && c <= '\r'; }, ' ');
    return printable(part);
  };
  const std::string before = (begin > 0 ? "..." : "") + on_one_line(begin, offset);
  const std::string after = on_one_line(offset, end) + (end < text_.size() ? "..." : "");
  throw InputError(fmt::format("{}\n  {}{}\n  {}^", problem, before, after,
                               std::string(display_width(before), ' ')));
}

}  // namespace talweg
