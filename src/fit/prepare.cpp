#include "fit/prepare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "model/loss.hpp"
#include "rows/scans.hpp"
#include "support/messages.hpp"
#include "support/names.hpp"

namespace talweg {
namespace {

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

template <class Predicate>
void require_of_each_row(const Dataset& data, NodeId column, const Predicate& holds,
                         std::string_view problem) {
  const auto row =
      data.table.columns[data.model.graph[column].index].values.find(std::not_fn(holds));
  if (!row) {
    share(data.table.team, {});  // Another rank's bad row comes before any later fault here.
    return;
  }
  std::vector<std::string> names;
  std::vector<double> cells;
  for (std::size_t j = 0; j < data.model.columns.size(); ++j) {
    if (j == data.group_column) continue;
    names.push_back(data.model.columns[j]);
    cells.push_back(data.table.columns[j].values[*row]);
  }
  throw InputError(fmt::format("{}: {}; the row has {}", data.table.place(*row), problem,
                               describe_point(names, cells)));
}

/// Terms such as log(x) are computed once, while they fit in a fixed amount of memory.
void compute_data_terms(Dataset& data) {
  constexpr std::size_t kMostCells = 3'000'000;
  Graph& graph = data.model.graph;
  std::size_t budget = kMostCells / data.total_rows;
  data.model.prediction = graph.rewrite(
      data.model.prediction, [&](NodeId id, const Node& node) -> std::optional<NodeId> {
        const Node exponent = graph[node.arguments[1]];
        const bool whole =
            exponent.op == Op::constant && exponent.value == std::round(exponent.value);
        const bool costly = node.op >= Op::sqrt || (node.op == Op::pow && !whole);
        if (!costly || node.uses_parameters || budget == 0) return std::nullopt;
        --budget;
        return add_computed_column(data, id);
      });
}

}  // namespace

void prepare_columns(Dataset& data, Loss loss) {
  Model& model = data.model;
  if (model.graph[model.response].op != Op::column) {
    model.response = add_computed_column(data, model.response);
    require_of_each_row(
        data, model.response, [](double y) { return std::isfinite(y); },
        "the response cannot be computed");
  }
  if (model.sigma) {
    require_of_each_row(
        data, *model.sigma, [](double sigma) { return sigma > 0; }, "sigma must be greater than 0");
  }
  if (const LossFunction& function = loss_function(loss); function.is_likelihood()) {
    require_of_each_row(
        data, model.response, [&](double y) { return function.allows(y); },
        fmt::format("under the {} loss the response {}", to_string(loss),
                    function.rule_for_responses));
  }
  compute_data_terms(data);
}

}  // namespace talweg
