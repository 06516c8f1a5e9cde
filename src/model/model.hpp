// What is fitted: a prediction and a response, over parameters and the columns of a table.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formula/distribution.hpp"
#include "formula/expr.hpp"
#include "talweg/detail/curve_function.hpp"

namespace talweg {

/// Where the slopes of the prediction come from.
enum class SlopeSource { formula, supplied, differences };

/// How a user's function enters the graph. Its values are one more column, `value_column`, and its
/// slopes are the columns after that, one for each parameter. The prediction is that column plus
/// one more parameter, which is always 0, so that a loss can be differentiated by the prediction.
struct FunctionColumns {
  const detail::CurveFunction* function;
  std::size_t value_column = 0;
  std::size_t number_column = 0;  ///< Of each row's place in the user's data.
  bool has_jacobian = false;

  bool operator==(const FunctionColumns&) const = default;
};

/// Errors in a predictor. ShiftedRows says how they enter a fit.
struct PredictorErrors {
  std::size_t column;
  std::size_t sigma_column;

  bool operator==(const PredictorErrors&) const = default;
};

/// A '~' line, or one part of a complex one.
struct Response {
  std::string name;
  std::size_t offset = 0;  ///< Of its line in the formula.
  Part part = Part::whole;
  NodeId observed = 0;
  Distribution distribution;  ///< The logistic and poisson losses have become families.
  /// It uses no column, as an earlier measurement of a parameter does not, and so counts once.
  bool is_single = false;

  /// Which unknown scatter it has, if it is plain. Some responses have one in common.
  std::optional<std::size_t> scatter;
  /// Among several responses, its residuals are divided by this. It is the fitted scatter, or for
  /// the search the spread of the response.
  double scale = 1;

  /// Only under a general likelihood, and unless it is plain. The second is minus the first, and
  /// reads costly terms of the data from columns.
  NodeId log_density = 0;
  NodeId loss = 0;

  bool operator==(const Response&) const = default;
};

/// The integral that normalises a density. The graph holds its Taylor expansion to second order,
/// whose coefficients are inputs after the parameters: the value, the parameters at which it was
/// computed, the gradient, and the lower triangle of the Hessian by rows.
struct Integral {
  NodeId integrand;  ///< Its variable is column 0.
  double low;
  double high;
  std::vector<std::size_t> parameters;

  bool operator==(const Integral&) const = default;

  [[nodiscard]] std::size_t input_count() const {
    return 1 + 2 * parameters.size() + parameters.size() * (parameters.size() + 1) / 2;
  }
};

/// A definition that is made of parameters alone.
struct Derived {
  /// One that is reported.
  struct Instance {
    std::string name;
    std::vector<std::size_t> parameters;  ///< The model's, for those of `value` in ascending order.

    bool operator==(const Instance&) const = default;
  };

  std::string name;
  NodeId value;                     ///< In an indexed model, over the pooled model's parameters.
  bool is_observed = false;         ///< A '~' line uses it.
  std::vector<Instance> instances;  ///< Only in an indexed model.

  bool operator==(const Derived&) const = default;
};

/// How the loss depends on the parameters.
enum class LossForm {
  squares,  ///< Through a residual.
  counts,   ///< Through one mean or probability in each row.
  general,  ///< In any way. It has no Gauss-Newton factor, and may be negative.
};

struct Indexing;

struct Model {
  std::string formula;  ///< As the user wrote it; empty for a function.
  Graph graph;
  std::vector<Response> responses;
  LossForm form = LossForm::squares;
  /// With several responses, a row of the data comes once for each that it serves, and this column
  /// says for which.
  std::optional<NodeId> response_number;
  std::optional<NodeId> is_first_of_row;  ///< Beside that, a column that counts each such row once.
  bool has_proportions = false;           ///< Of unknown trials, under the logistic loss.

  /// A column that is 0 where the log-odds or the log-mean of a count is infinite, as
  /// a + b*log(dose) is at dose 0, if it is on any row. The loss there is written in the mean.
  std::optional<NodeId> is_predictor_finite;

  /// The model as least squares, which is how the search sees any: a column, what predicts it, and
  /// a column of known deviations. A response with no mean has 0 in the first two.
  NodeId response = 0;
  NodeId prediction = 0;
  std::optional<NodeId> sigma;
  std::string sigma_text;  ///< The user's, as an expression of columns.

  std::optional<PredictorErrors> predictor_errors;

  std::shared_ptr<const Indexing> indexing;  ///< If some parameters differ from label to label.
  std::vector<Integral> integrals;
  std::vector<Derived> derived;
  std::optional<FunctionColumns> function;  ///< In place of a formula.
  std::vector<std::string> parameters;  ///< Without the fixed ones, which have become constants.
  std::vector<std::pair<std::string, double>> fixed;
  std::vector<std::string> columns;            ///< As the source names the table's first columns.
  std::vector<std::string> predictors;         ///< As the formula names them.
  std::vector<std::size_t> predictor_columns;  ///< Their places in the table.
  std::map<std::string, DateOrigin> origins;   ///< Of the predictors that are dates.

  bool operator==(const Model&) const = default;

  [[nodiscard]] std::size_t response_column() const { return graph[response].index; }
  /// Of a result's parameters, without the fixed ones that come last.
  [[nodiscard]] std::span<const double> free_among(std::span<const double> all) const {
    return all.first(parameters.size());
  }
  [[nodiscard]] SlopeSource slope_source() const {
    if (!function) return SlopeSource::formula;
    return function->has_jacobian ? SlopeSource::supplied : SlopeSource::differences;
  }
  [[nodiscard]] bool is_general() const { return form == LossForm::general; }
  /// Whether its rows read their labels' parameters as columns, as Indexing describes.
  [[nodiscard]] bool is_gathered() const { return !graph.gathered.empty(); }
  [[nodiscard]] bool is_sparse() const {
    return is_gathered() || (function && function->function->is_sparse);
  }
  /// Whether least squares says anything of the parameters.
  [[nodiscard]] bool has_curve() const { return graph[prediction].uses_parameters; }
  [[nodiscard]] std::size_t scatter_count() const;
  /// Whether all the responses have one unknown scatter, which then does not affect the estimates.
  [[nodiscard]] bool has_common_scatter() const;
  [[nodiscard]] bool needs_scales() const { return responses.size() > 1 && !has_common_scatter(); }

  /// The response's left side and all its arguments.
  [[nodiscard]] static std::vector<NodeId> nodes_of(const Response& one) {
    std::vector<NodeId> nodes = one.distribution.all_arguments();
    nodes.push_back(one.observed);
    return nodes;
  }

  /// Rebuilds the prediction, the responses and the derived quantities, as Graph::rewrite does.
  void rewrite(const Graph::Rule& rule);
};

// These work in a copy of the model's graph, or in that itself.

/// On each row, `value` of its own response.
Expr by_response(const Model& model, Graph& graph,
                 const std::function<Expr(const Response&)>& value);
/// 1 on the rows of that response, and otherwise 0.
Expr is_row_of(const Model& model, Graph& graph, std::size_t response);
/// What a residual is multiplied by: 1 over sigma and the response's scale.
Expr precision_of(const Model& model, Graph& graph);

/// The parameters that only a general likelihood has, and not the prediction.
std::vector<bool> nuisance_parameters(const Model& model);

/// The derivatives by each of the model's parameters, of a node in a copy of its graph. Not for a
/// sparse model.
std::vector<NodeId> parameter_slopes(const Model& model, Graph& graph, NodeId node);

/// What `y ~ .` means: coefficients[0] + coefficients[1] * columns[0] + ..., through the
/// family's link.
NodeId linear_model(Graph& graph, std::span<const NodeId> coefficients,
                    std::span<const NodeId> columns, Family family);

}  // namespace talweg
