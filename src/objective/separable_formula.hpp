// A formula in many variables as a sum of elements. Written-out terms of one form become the rows
// of one pass, and so do the terms of a long sum.
#pragma once

#include "formula/parser.hpp"
#include "linalg/ordering.hpp"

namespace talweg {

struct SeparableFormula {
  struct Form {
    Graph graph;
    NodeId term = 0;
    std::size_t rows = 0;
    std::vector<std::vector<double>> columns;
    std::vector<std::vector<SparseIndex>> variables;  ///< For each parameter, for each row.
  };

  std::vector<std::string> names;
  std::vector<double> constants;  ///< Of defined elements. They are numbered after the variables.
  std::vector<Form> forms;
};

/// Nothing if some term has too many variables, or holds a long sum other than as a summand. Throws
/// an InputError for a limit or an index that is no whole number.
std::optional<SeparableFormula> separate(const Formula& formula, std::string_view text);

}  // namespace talweg
