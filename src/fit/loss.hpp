// A row's loss, in the form that Gauss-Newton steps need.
#pragma once

#include <optional>

#include "fit/model.hpp"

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

/// `scale` is S of the huber and cauchy losses.
LossTerms loss_terms(Graph& graph, const Model& model, Loss loss, double scale = 1);

/// The u of a prediction that is sigmoid(u) under the logistic loss or exp(u) under poisson.
std::optional<NodeId> linked_predictor(Graph& graph, NodeId prediction, Loss loss);

inline bool is_robust(Loss loss) { return loss == Loss::huber || loss == Loss::cauchy; }
inline bool is_likelihood(Loss loss) { return loss == Loss::logistic || loss == Loss::poisson; }

}  // namespace talweg
