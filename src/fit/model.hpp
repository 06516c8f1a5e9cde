// A model bound to its data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formula/parser.hpp"
#include "kernel/rows.hpp"
#include "table/rearrange.hpp"
#include "talweg/fit.hpp"

namespace talweg {

struct Model {
  Graph graph;
  NodeId response = 0;  ///< Always a column, computed first if the formula has an expression.
  NodeId prediction = 0;
  std::optional<NodeId> sigma;
  std::vector<std::string> parameters;  ///< Without the fixed ones, which have become constants.
  std::vector<std::pair<std::string, double>> fixed;
  std::vector<std::string> columns;            ///< As the source names the table's first columns.
  std::vector<std::string> predictors;         ///< As the formula names them.
  std::vector<std::size_t> predictor_columns;  ///< Their places in the table.
  std::map<std::string, DateOrigin> origins;   ///< Of the predictors that are dates.
};

/// The model with the complete rows of its columns.
struct Dataset {
  Model model;
  Table table;
  SkippedRows skipped;
  std::size_t total_rows = 0;  ///< On all ranks.
  std::optional<std::size_t> group_column;
  std::vector<std::size_t> part_sizes;  ///< How many of the table's rows each group has, in order.
  std::vector<std::string> notes;
};

Rows rows_of(const Table& table);

/// The table's rows of each group, or all of them as one part if there are no groups.
std::vector<Rows> parts_of(const Dataset& data);

/// Reads what the model needs, and checks both. Throws InputError.
Dataset load_dataset(Formula formula, Source& source, const FitOptions& options);

/// What `y ~ .` means: coefficients[0] + coefficients[1] * columns[0] + ..., through the loss's
/// link.
NodeId linear_model(Graph& graph, std::span<const NodeId> coefficients,
                    std::span<const NodeId> columns, Loss loss);

}  // namespace talweg
