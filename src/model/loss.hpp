// All that fitting needs to know of a loss. docs/architecture.md says how to add one.
#pragma once

#include <optional>

#include "formula/expr.hpp"
#include "model/model.hpp"

namespace talweg {

/// The loss depends on the parameters only through `predictor`, u. Its first derivative in u is
/// weight * residual and its second is weight^2 + excess, so that the rows weight * du/dp make a
/// Jacobian for `residual`.
struct LossTerms {
  NodeId predictor;
  NodeId weight;
  NodeId residual;
  NodeId excess;
  std::optional<NodeId> loss;  ///< Missing if it is residual^2 / 2.
  NodeId magnitude;            ///< Of the data, in the units of the residual.
  /// Of a general likelihood: the sum of the sizes of the terms that may cancel in the loss.
  std::optional<NodeId> term_sizes;
};

/// A loss of the residual r that is r^2/2 near zero, and grows more slowly beyond a scale.
struct RobustLoss {
  LossTerms (*terms)(Expr r, double scale, Expr magnitude);
  /// The scale, in standard deviations, at which it is 95% as efficient as least squares on normal
  /// noise.
  double efficient_scale;
  bool is_convex;
};

/// Nothing for another kind of loss.
std::optional<RobustLoss> robust_loss(Loss loss);

// The rest work in a copy of the model's graph.

/// Of the model as least squares, whatever its own loss.
LossTerms least_squares_terms(Graph& graph, const Model& model);

/// Minus the log-likelihood of each row, less `omitted_terms`.
LossTerms likelihood_terms(Graph& graph, const Model& model);

LossTerms robust_terms(Graph& graph, const Model& model, const RobustLoss& loss, double scale);

/// What the loss of a response lacks of minus the log-likelihood, but for the logarithm of its
/// scale.
Expr omitted_terms(Graph& graph, const Model& model, const Response& response);

/// The loss of a count whose mean is itself.
Expr saturated_loss(Graph& graph, const Model& model, const Response& response);

/// The u of a mean or a probability that is the family's inverse link of u.
std::optional<NodeId> linked_predictor(Graph& graph, NodeId prediction, Family family);

}  // namespace talweg
