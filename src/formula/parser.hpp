// Formula text to a graph.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formula/graph.hpp"

namespace talweg {

inline constexpr std::size_t kMostFormulaBytes = std::size_t{16} << 20;
inline constexpr int kDeepestNesting = 1000;

struct Name {
  std::string text;
  bool quoted = false;  ///< Written in backticks, so meant as a column.
  bool in_response = false;
};

/// Name i is the graph's parameter i; a fit later turns some of them into columns.
struct Formula {
  Graph graph;
  std::vector<Name> names;           ///< In order of first appearance.
  std::set<std::string> constants;   ///< "pi" and "π", if written.
  std::optional<NodeId> response;    ///< Of a model.
  std::optional<NodeId> expression;  ///< Missing only in the model `y ~ .`.

  [[nodiscard]] std::vector<std::string> name_texts() const;
};

/// Parses an expression such as "x^2 + y^2". Throws InputError.
Formula parse_expression(std::string_view text);

/// Parses "response ~ expression". Throws InputError.
Formula parse_model(std::string_view text);

}  // namespace talweg
