// The rows of long sums, and the variables that their subscripts name.
#pragma once

#include "formula/parser.hpp"
#include "kernel/rows.hpp"
#include "linalg/ordering.hpp"

namespace talweg {

/// A row for each value of the indices of some nested sums.
class IndexRows {
 public:
  /// Without a sum there is one row. Throws an InputError for a limit that is no whole number.
  IndexRows(Graph& graph, std::span<const LongSum* const> sums, std::string_view text);

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] const std::vector<double>& column(std::size_t index) const {
    return columns_.at(index);
  }
  /// Throws an InputError that points to `offset` unless they are all whole.
  [[nodiscard]] std::vector<double> whole_numbers(Graph& graph, NodeId node, std::string_view text,
                                                  std::size_t offset) const;

 private:
  std::size_t count_ = 1;
  std::map<std::size_t, std::vector<double>> columns_;
};

/// The variables of a formula, in the order of their first use, but with all the elements of one
/// name together and ascending.
class VariableTable {
 public:
  VariableTable(const Formula& formula, std::string_view text) : formula_(formula), text_(text) {}

  /// Notes that these rows use the formula's name, and returns a number for that use.
  std::size_t add_use(Graph& graph, std::size_t name, const IndexRows& rows);
  /// Once all are added. Says whether every element that is defined is a constant.
  bool number_variables();
  /// For each row of a use.
  [[nodiscard]] std::vector<SparseIndex>& variables_of(std::size_t use) {
    return uses_[use].variables;
  }

  std::vector<std::string> names;
  std::vector<double> constants;  ///< Numbered after the variables.

 private:
  struct Use {
    std::size_t name;
    std::size_t rows;
    std::vector<std::vector<double>> indices;
    std::vector<SparseIndex> variables;
  };

  bool number_elements(const std::string& base, const std::vector<Use*>& uses);

  const Formula& formula_;
  std::string_view text_;
  std::vector<Use> uses_;
};

}  // namespace talweg
