// What is fitted: a prediction and a response, over parameters and the columns of a table.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formula/graph.hpp"
#include "talweg/detail/curve_function.hpp"

namespace talweg {

/// Where the slopes of the prediction come from.
enum class SlopeSource { formula, supplied, differences };

/// How a user's function enters the graph. Its values are one more column, `value_column`, and its
/// slopes are the columns after that, one for each parameter. The prediction is that column plus
/// one more parameter, which is always 0, so that a loss can be differentiated by the prediction.
struct FunctionColumns {
  const detail::CurveFunction* function;
  std::size_t value_column;
  bool has_jacobian;
};

struct Model {
  std::string formula;  ///< As the user wrote it; empty for a function.
  Graph graph;
  NodeId response = 0;  ///< Always a column, computed first if the formula has an expression.
  NodeId prediction = 0;
  std::optional<NodeId> sigma;
  std::optional<FunctionColumns> function;  ///< In place of a formula.
  std::vector<std::string> parameters;  ///< Without the fixed ones, which have become constants.
  std::vector<std::pair<std::string, double>> fixed;
  std::vector<std::string> columns;            ///< As the source names the table's first columns.
  std::vector<std::string> predictors;         ///< As the formula names them.
  std::vector<std::size_t> predictor_columns;  ///< Their places in the table.
  std::map<std::string, DateOrigin> origins;   ///< Of the predictors that are dates.

  [[nodiscard]] std::size_t response_column() const { return graph[response].index; }
  [[nodiscard]] SlopeSource slope_source() const {
    if (!function) return SlopeSource::formula;
    return function->has_jacobian ? SlopeSource::supplied : SlopeSource::differences;
  }
};

/// The derivatives by each of the model's parameters, of a node in a copy of its graph.
std::vector<NodeId> parameter_slopes(const Model& model, Graph& graph, NodeId node);

/// What `y ~ .` means: coefficients[0] + coefficients[1] * columns[0] + ..., through the loss's
/// link.
NodeId linear_model(Graph& graph, std::span<const NodeId> coefficients,
                    std::span<const NodeId> columns, Loss loss);

}  // namespace talweg
