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
};

/// A loss of the response and its mean, which is minus a log-likelihood plus a term of the
/// response.
struct Likelihood {
  /// `linked` is the mean's log-odds or logarithm, if the model is written in terms of that.
  LossTerms (*terms)(Expr mean, std::optional<Expr> linked, Expr y);
  /// The loss where the mean is y, and what the loss lacks of minus the log-likelihood.
  Expr (*saturated_loss)(Expr y);
  Expr (*omitted_term)(Expr y);
  /// What a mean at a finite end of the responses can do, so that no finite parameters are best: if
  /// it does for all rows, and if for some.
  const char* if_separable;
  const char* if_partly_separable;
};

/// A loss of the residual r that is r^2/2 near zero, and grows more slowly beyond a scale.
struct RobustLoss {
  LossTerms (*terms)(Expr r, double scale, Expr magnitude);
  /// The scale, in standard deviations, at which it is 95% as efficient as least squares on normal
  /// noise.
  double efficient_scale;
};

/// The squared loss has neither `likelihood` nor `robust`.
struct LossFunction {
  std::optional<Likelihood> likelihood;
  std::optional<RobustLoss> robust;
  std::optional<Op> inverse_link;
  Interval responses;  ///< The valid ones, and so the valid predictions.
  const char* rule_for_responses = "";
  bool is_convex = true;  ///< In the residual, or in the linked mean.

  [[nodiscard]] bool is_likelihood() const { return likelihood.has_value(); }
  [[nodiscard]] bool is_robust() const { return robust.has_value(); }
  [[nodiscard]] bool allows(double y) const { return y >= responses.low && y <= responses.high; }
};

const LossFunction& loss_function(Loss loss);

/// In a copy of the model's graph. `scale` is that of a robust loss.
LossTerms loss_terms(Graph& graph, const Model& model, Loss loss, double scale = 1);

/// The u of a prediction that is the loss's inverse link of u.
std::optional<NodeId> linked_predictor(Graph& graph, NodeId prediction, Loss loss);

}  // namespace talweg
