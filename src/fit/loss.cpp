#include "fit/loss.hpp"

namespace talweg {

LossTerms loss_terms(Model& model) {
  Graph& graph = model.graph;
  const NodeId residual = graph.apply(Op::subtract, model.prediction, model.response);
  return {.predictor = residual,
          .weight = graph.constant(1),
          .residual = residual,
          .excess = graph.constant(0),
          .magnitude = model.response};
}

}  // namespace talweg
