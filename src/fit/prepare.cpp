#include "fit/prepare.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fit/check_rows.hpp"
#include "fit/responses.hpp"
#include "formula/cancellation.hpp"
#include "model/families.hpp"
#include "model/loss.hpp"
#include "rows/scans.hpp"
#include "support/messages.hpp"

namespace talweg {
namespace {

NodeId as_column(Dataset& data, NodeId expression) {
  const bool is_column = data.model.graph[expression].op == Op::column;
  return is_column ? expression : add_computed_column(data, expression);
}

/// Each plain line has its own, but under sigma they have one in common.
void number_scatters(Model& model, const FitOptions& options) {
  if (options.absolute_sigma) return;
  std::size_t count = 0;
  for (Response& response : model.responses) {
    if (response.distribution.family != Family::plain) continue;
    const bool is_new = count == 0 || (options.sigma.empty() && response.part != Part::imaginary);
    count += is_new ? 1 : 0;
    response.scatter = count - 1;
  }
}

/// The expression with the parameters at about this size, and no two of them equal.
Expr with_parameters_near(Expr expression, double size) {
  Graph& graph = *expression.graph;
  return {&graph, graph.rewrite(expression.id, [&](NodeId /*id*/, const Node& node) {
            const double value = size * (1 + 1 / (2 + static_cast<double>(node.index)));
            return node.op == Op::parameter ? std::optional(graph.constant(value)) : std::nullopt;
          })};
}

/// 0 on the rows where the response has a linear predictor that is not finite. It must be so with
/// small, ordinary and large parameters alike, since those alone may make it overflow.
Expr has_finite_predictor(Graph& graph, const Response& response) {
  const Expr one{&graph, graph.constant(1)};
  if (form_of(graph, response.distribution) != LossForm::counts) return one;
  const std::optional<NodeId> predictor =
      linked_predictor(graph, response.distribution.arguments.back(), response.distribution.family);
  const auto may_be_infinite = [&](NodeId id) {
    const Op op = graph[id].op;
    return op == Op::divide || op == Op::pow || op >= Op::sqrt;
  };
  if (!predictor || graph.equations ||
      std::ranges::none_of(graph.reachable({&*predictor, 1}), may_be_infinite))
    return one;
  Expr is_never_finite = one;
  for (const double size : {1e-9, 1.0, 1e9}) {
    const Expr value = with_parameters_near({&graph, *predictor}, size);
    is_never_finite = is_never_finite * (1 - is_finite_number(value));
  }
  return 1 - is_never_finite;
}

void mark_finite_predictors(Dataset& data) {
  Graph& graph = data.model.graph;
  const Expr is_finite = by_response(data.model, graph, [&](const Response& response) {
    return has_finite_predictor(graph, response);
  });
  if (!graph[is_finite.id].uses_columns) return;
  const Program program = compile(graph, {&is_finite.id, 1}, Program::Form::exact);
  const std::size_t rows = data.table.row_count;
  const Extremes marks =
      rows > 0 ? find_extremes(program, rows_of(data.table), {}, 0, rows) : Extremes{};
  const auto on_any_rank = [&](bool here) {
    return share_total(data.table.team, here ? 1 : 0) > 0;
  };
  // If no row is finite, the cause is the parameters that were tried and not the data.
  if (on_any_rank(marks.least == 0) && on_any_rank(marks.greatest == 1))
    data.model.is_predictor_finite = add_computed_column(data, is_finite.id);
}

/// Terms such as log(x) are computed once, while they fit in a fixed amount of memory.
void compute_data_terms(Dataset& data) {
  constexpr std::size_t kMostCells = 3'000'000;
  Graph& graph = data.model.graph;
  std::size_t budget = kMostCells / data.total_rows;
  // No pass of a fit reads these.
  std::vector<NodeId> observed;
  for (Response& response : data.model.responses)
    observed.push_back(std::exchange(response.observed, data.model.response));
  data.model.rewrite([&](NodeId id, const Node& node) -> std::optional<NodeId> {
    const Node exponent = graph[node.arguments[1]];
    const bool whole = exponent.op == Op::constant && exponent.value == std::round(exponent.value);
    const bool costly =
        node.op == Op::solution || node.op >= Op::sqrt || (node.op == Op::pow && !whole);
    if (!costly || node.uses_parameters || budget == 0) return std::nullopt;
    --budget;
    return add_computed_column(data, id);
  });
  for (std::size_t k = 0; k < observed.size(); ++k) data.model.responses[k].observed = observed[k];
}

}  // namespace

NodeId add_computed_column(Dataset& data, NodeId expression) {
  Graph& graph = data.model.graph;
  const Program program = compile(graph, {&expression, 1}, Program::Form::exact);
  const Rows rows = rows_of(data.table);
  Store<double> computed;
  computed.move_to(data.table.columns.front().values.file());
  computed.reserve(rows.count);
  evaluate_in_stretches(
      program, rows, {},
      [&](std::span<const double> values, std::size_t /*first*/) { computed.append(values); });
  data.table.columns.push_back({std::move(computed)});
  return graph.column(data.table.columns.size() - 1);
}

void prepare_columns(Dataset& data, const FitOptions& options, std::optional<NodeId> sigma) {
  Model& model = data.model;
  Graph& graph = model.graph;
  model.rewrite([&](NodeId /*id*/, const Node& node) { return without_cancellation(graph, node); });
  complete_responses(model);
  number_scatters(model, options);
  check_rows(data, options.loss, sigma);
  if (model.form == LossForm::counts) mark_finite_predictors(data);

  const Expr one{&graph, graph.constant(1)};
  const Expr deviation = by_response(model, graph, [&](const Response& response) {
    return Expr{&graph, sigma_of(model, response, sigma).value_or(one.id)};
  });
  if (sigma || deviation.id != one.id) model.sigma = as_column(data, deviation.id);
  const Expr target = by_response(model, graph, [&](const Response& response) {
    const auto location = location_of(response.distribution, {&graph, response.observed});
    return location ? location->target : constant_like(one, 0);
  });
  // Under errors in a predictor, it and the response's column change during the fit.
  model.response =
      model.predictor_errors ? add_computed_column(data, target.id) : as_column(data, target.id);
  if (!model.predictor_errors) compute_data_terms(data);
}

}  // namespace talweg
