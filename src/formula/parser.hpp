// Formula text to a graph.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formula/distribution.hpp"
#include "formula/syntax.hpp"
#include "support/text.hpp"

namespace talweg {

/// How many operations definitions and sums may add to those that are written out. Reaching it
/// takes a tenth of a second.
inline constexpr std::size_t kMostExpandedOperations = 2'000'000;

struct Name {
  std::string text;
  std::size_t offset = 0;  ///< Of its first use.
  bool quoted = false;     ///< Written in backticks, so meant as a column.
  bool bracketed = false;  ///< Written alone in brackets, so meant as one name.
  /// Left of a '~'. The name of a parameter that another line fits is not meant.
  bool in_response = false;
  /// Of a[well, run]: the names in its brackets, which are columns or else labels.
  std::vector<std::string> indices;

  /// The `a` of a[1].
  [[nodiscard]] std::string base() const { return text.substr(0, text.find('[')); }
};

/// A column against a text in quotes, as in state == "treated" or day < "2024-03-01".
struct TextComparison {
  std::string column;
  std::string text;
  bool is_ordered = false;  ///< It is by <, > or the like.
  std::size_t offset = 0;
};

/// A '~' line, or one part of a complex one.
struct Observation {
  std::string name;
  std::size_t offset = 0;  ///< Of its statement.
  NodeId response = 0;
  Distribution distribution;  ///< Without arguments only in the model `y ~ .`.
  Part part = Part::whole;
};

/// One without arguments.
inline constexpr const char* kOneElementAtATime =
    "this defines one element, so each index must be a whole number or be defined as one; for all "
    "of them, "
    "define a function, as in t(i) = i/10";

struct Definition {
  std::string name;
  std::size_t offset = 0;
  std::vector<NodeId> nodes;  ///< All that its value is made of.
  bool is_real = false;       ///< The value is then its one node.
  bool is_observed = false;   ///< A '~' line uses it.
  bool has_label = false;  ///< It is an element with an index that is no number, as half[dye] is.
};

/// A sum that is not written out. In its term, its index is the graph's column `index_column`.
struct LongSum {
  std::size_t index_column = 0;
  NodeId first = 0;  ///< These two may use the indices of sums around it.
  NodeId last = 0;
  NodeId term = 0;
  std::size_t offset = 0;
};

/// Such as x[i + 1].
struct Subscripted {
  std::string base;
  std::vector<NodeId> indices;
};

/// Of the differential equations in a formula's graph.
struct EquationPlaces {
  NodeId list = 0;  ///< Of the inputs.
  NodeId time = 0;
  NodeId initial_time = 0;
  std::size_t time_offset = 0;
  std::size_t initial_offset = 0;
};

/// Name i is the graph's parameter i; a fit later turns some of them into columns. The graph's
/// column k is the cell of text comparison k, less the number that stands for its text.
struct Formula {
  Graph graph;
  std::vector<Name> names;  ///< In order of first appearance, with the definitions written out.
  std::size_t observed_names = 0;  ///< The first so many are those that the '~' lines use.
  std::vector<TextComparison> comparisons;
  std::set<std::string> constants;  ///< "pi" and "π", if written.
  NodeId expression = 0;            ///< Unless it is a model.
  std::vector<Observation> observations;
  std::vector<Definition> definitions;
  std::optional<EquationPlaces> equations;

  /// Only from parse_with_long_sums. These two say what some of the names stand for.
  std::map<std::size_t, LongSum> long_sums;
  std::map<std::size_t, Subscripted> subscripted;
  std::map<std::string, NodeId> defined_elements;  ///< As by x[0] = 1.

  [[nodiscard]] std::vector<std::string> name_texts() const;
  /// Whether it is `y ~ .`.
  [[nodiscard]] bool takes_other_columns() const {
    return !observations.empty() && observations[0].distribution.arguments.empty();
  }
};

/// Says whether a name is a column, or is named in an option. Such a name means just itself.
using IsDeclared = std::function<bool(const std::string& name)>;

/// Parses an expression such as "x^2 + y^2", or definitions, of which the last is meant. As the
/// base of a power, `e` is Euler's number unless it is declared; without `is_declared`, every name
/// is. Throws InputError.
Formula parse_expression(std::string_view text, const IsDeclared& is_declared = {});

/// The same, but a sum of more terms than `most_written_out` is kept whole. Nothing if it has none,
/// or if one cannot be read so, as when it is complex; parse_expression then reports any fault.
std::optional<Formula> parse_with_long_sums(std::string_view text, const IsDeclared& is_declared,
                                            int most_written_out);

/// The same for an expression of columns, which may compare them with texts.
Formula parse_row_expression(std::string_view text, const IsDeclared& is_declared = {});

/// The same for statements, of which at least one is "response ~ expression".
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
