// Formula text to a graph.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formula/graph.hpp"
#include "support/text.hpp"

namespace talweg {

inline constexpr std::size_t kMostFormulaBytes = std::size_t{16} << 20;
inline constexpr int kDeepestNesting = 1000;

struct Name {
  std::string text;
  bool quoted = false;     ///< Written in backticks, so meant as a column.
  bool bracketed = false;  ///< Written alone in brackets, so meant as one name.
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

/// Says whether a name is a column, or is named in an option. Such a name means just itself.
using IsDeclared = std::function<bool(const std::string& name)>;

/// Parses an expression such as "x^2 + y^2". As the base of a power, `e` is Euler's number unless
/// it is declared; without `is_declared`, every name is. Throws InputError.
Formula parse_expression(std::string_view text, const IsDeclared& is_declared = {});

/// The same for "response ~ expression".
Formula parse_model(std::string_view text, const IsDeclared& is_declared = {});

/// For the keys of some maps, or for lists of names.
template <class... Lists>
IsDeclared declared_in(const Lists&... lists) {
  std::set<std::string> names;
  [[maybe_unused]] const auto add = [&](const auto& list) {
    for (const auto& entry : list) {
      if constexpr (requires { entry.first; }) {
        names.insert(normalized(entry.first));
      } else {
        names.insert(normalized(entry));
      }
    }
  };
  (add(lists), ...);
  return [all = std::move(names)](const std::string& name) { return all.contains(name); };
}

}  // namespace talweg
