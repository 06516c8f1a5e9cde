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

LossTerms loss_terms(Model& model);

}  // namespace talweg
