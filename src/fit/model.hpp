// A model bound to its data.
#pragma once

#include <string>
#include <vector>

#include "formula/graph.hpp"
#include "kernel/rows.hpp"
#include "table/table.hpp"
#include "talweg/fit.hpp"

namespace talweg {

struct Model {
  Graph graph;
  NodeId response = 0;  ///< Always a column, computed first if the formula has an expression.
  NodeId prediction = 0;
  std::vector<std::string> parameters;
  std::vector<std::string> columns;  ///< Those of the source; computed ones follow them.
};

/// The model with the complete rows of its columns.
struct Dataset {
  Model model;
  Table table;
  SkippedRows skipped;

  [[nodiscard]] Rows rows() const;
};

/// Parses the model, reads what it needs and checks both. Throws InputError.
Dataset load_dataset(std::string_view formula, Source& source, const FitOptions& options);

}  // namespace talweg
