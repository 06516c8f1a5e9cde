// Formula text to statements. Their expressions are in postfix order, so that a long sum is a loop
// for whoever reads them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formula/graph.hpp"

namespace talweg {

inline constexpr std::size_t kMostFormulaBytes = std::size_t{16} << 20;
inline constexpr int kDeepestNesting = 1000;

/// It takes its operands from a stack of values, and leaves its own there.
struct Postfix {
  enum class Kind : std::uint8_t {
    number,
    imaginary,
    name,
    quoted_name,
    text,          ///< Compared with the column that the entry before it names.
    compared,      ///< The name of such a column.
    operation,     ///< `op`, on its operands in order.
    swap,          ///< Exchanges the last two values.
    call,          ///< Of the function `text`, on `count` arguments.
    indexed_name,  ///< With `count` indices.
    sum,  ///< Over the index `text`, between two limits. `count` entries follow as its term.
  };

  Kind kind;
  Op op = Op::constant;
  bool is_bracketed = false;  ///< A name that stands alone in brackets.
  bool is_base = false;       ///< A name that stands alone as the base of a power.
  bool is_index = false;      ///< A name that stands alone between the square brackets of another.
  std::uint32_t count = 0;
  std::uint32_t offset = 0;  ///< In the formula.
  double number = 0;
  std::string_view text;
};

using Expression = std::vector<Postfix>;

struct Statement {
  enum class Kind { expression, equation, observation };

  Kind kind = Kind::expression;
  Expression left;   ///< Of the '=' or '~'.
  Expression right;  ///< Empty only in `y ~ .`.
  std::string_view left_text;
  std::size_t offset = 0;
  std::size_t sign_offset = 0;  ///< Of the '=' or '~'.
};

/// At least one, which point into the text. Throws InputError.
std::vector<Statement> parse_statements(std::string_view text);

/// As the `i = 1:n` after a `for`.
struct IndexRange {
  Postfix index;
  Expression first;
  Expression last;
};

/// An equation or an inequality. A chain such as 0 <= x <= 1 is two of them.
struct Relation {
  enum class Sign { at_most, at_least, equal };

  Statement sides;  ///< Its kind is `equation` only if it is written with a single '='.
  Sign sign = Sign::equal;
  std::string_view text;
  std::vector<IndexRange> ranges;
};

/// Those from `first` on, which may be none. Throws InputError.
std::vector<Relation> parse_relations(std::string_view text, std::size_t first);

}  // namespace talweg
