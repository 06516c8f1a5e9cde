#include "model/model.hpp"

#include <algorithm>

#include "formula/differentiate.hpp"
#include "formula/structure.hpp"
#include "model/families.hpp"

namespace talweg {

std::size_t Model::scatter_count() const {
  std::size_t count = 0;
  for (const Response& one : responses) count = std::max(count, one.scatter ? *one.scatter + 1 : 0);
  return count;
}

bool Model::has_common_scatter() const {
  return std::ranges::all_of(responses, [](const Response& one) { return one.scatter == 0; });
}

void Model::rewrite(const Graph::Rule& rule) {
  std::vector<NodeId*> places{&prediction};
  for (Response& one : responses) {
    places.insert(places.end(), {&one.observed, &one.loss});
    Distribution::for_each(one.distribution, [&](Distribution& part) {
      for (NodeId& argument : part.arguments) places.push_back(&argument);
    });
  }
  for (Derived& quantity : derived) places.push_back(&quantity.value);
  graph.rewrite_in_place(places, rule);
}

Expr by_response(const Model& model, Graph& graph,
                 const std::function<Expr(const Response&)>& value) {
  Expr chosen = value(model.responses.front());
  for (std::size_t k = 1; k < model.responses.size(); ++k)
    chosen = choose(is_row_of(model, graph, k), value(model.responses[k]), chosen);
  return chosen;
}

Expr is_row_of(const Model& model, Graph& graph, std::size_t response) {
  const Expr number{&graph, model.response_number ? *model.response_number : graph.constant(0)};
  return apply(Op::equal, number, constant_like(number, static_cast<double>(response)));
}

Expr precision_of(const Model& model, Graph& graph) {
  const Expr precision = by_response(model, graph, [&](const Response& one) {
    return Expr{&graph, graph.constant(1 / one.scale)};
  });
  return model.sigma ? precision / Expr{&graph, *model.sigma} : precision;
}

std::vector<bool> nuisance_parameters(const Model& model) {
  std::vector<bool> is_nuisance(model.parameters.size(), model.is_general());
  if (!model.is_general()) return is_nuisance;
  for (const std::size_t i : leaves_of(model.graph, {&model.prediction, 1}, Op::parameter))
    is_nuisance[i] = false;
  return is_nuisance;
}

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
                    std::span<const NodeId> columns, Family family) {
  NodeId sum = coefficients.front();
  for (std::size_t j = 0; j < columns.size(); ++j) {
    sum = graph.apply(Op::add, sum, graph.apply(Op::multiply, coefficients[j + 1], columns[j]));
  }
  const std::optional<Op> inverse = inverse_link(family);
  return inverse ? graph.apply(*inverse, sum) : sum;
}

}  // namespace talweg
