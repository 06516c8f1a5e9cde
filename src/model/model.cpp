#include "model/model.hpp"

#include "formula/differentiate.hpp"
#include "model/loss.hpp"

namespace talweg {

std::vector<NodeId> parameter_slopes(const Model& model, Graph& graph, NodeId node) {
  const std::size_t count = model.parameters.size();
  if (!model.function) return differentiate(graph, node, count);
  const NodeId by_prediction = differentiate(graph, node, count + 1).back();
  std::vector<NodeId> slopes(count);
  for (std::size_t j = 0; j < count; ++j)
    slopes[j] =
        graph.apply(Op::chain, by_prediction, graph.column(model.function->value_column + 1 + j));
  return slopes;
}

NodeId linear_model(Graph& graph, std::span<const NodeId> coefficients,
                    std::span<const NodeId> columns, Loss loss) {
  NodeId sum = coefficients.front();
  for (std::size_t j = 0; j < columns.size(); ++j) {
    sum = graph.apply(Op::add, sum, graph.apply(Op::multiply, coefficients[j + 1], columns[j]));
  }
  const std::optional<Op> inverse_link = loss_function(loss).inverse_link;
  return inverse_link ? graph.apply(*inverse_link, sum) : sum;
}

}  // namespace talweg
