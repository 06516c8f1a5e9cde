#include "fit/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fit/binding.hpp"
#include "kernel/block_runner.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

std::set<std::string> names_claimed_by(const FitOptions& options) {
  std::set<std::string> claimed;
  for (const auto& entry : options.start) claimed.insert(normalized(entry.first));
  for (const auto& entry : options.solver.bounds) claimed.insert(normalized(entry.first));
  return claimed;
}

NodeId add_computed_column(Dataset& data, NodeId expression) {
  Graph& graph = data.model.graph;
  data.table.columns.push_back({.owned = evaluate_rows(graph, expression, data.rows(), {})});
  return graph.column(data.table.columns.size() - 1);
}

void compute_response(Dataset& data) {
  Model& model = data.model;
  if (model.graph[model.response].op == Op::column) return;
  model.response = add_computed_column(data, model.response);
  const std::span<const double> values = data.table.columns.back().values();
  const auto bad =
      std::find_if(values.begin(), values.end(), [](double v) { return !std::isfinite(v); });
  if (bad == values.end()) return;
  const auto row = static_cast<std::size_t>(bad - values.begin());
  std::vector<double> cells;
  for (std::size_t j = 0; j < model.columns.size(); ++j)
    cells.push_back(data.rows().column(j)[row]);
  throw InputError(fmt::format("{}: the response cannot be computed for {}", data.table.place(row),
                               describe_point(model.columns, cells)));
}

/// Costly terms of the data alone, such as log(x), are computed once, while memory allows.
void compute_data_terms(Dataset& data) {
  constexpr std::size_t kMostCells = 3'000'000;
  Model& model = data.model;
  std::size_t budget = kMostCells / data.table.row_count;
  model.prediction = model.graph.rewrite(
      model.prediction, [&](NodeId id, const Node& node) -> std::optional<NodeId> {
        const bool whole_power =
            node.op == Op::pow && model.graph[node.arguments[1]].value ==
                                      std::round(model.graph[node.arguments[1]].value);
        const bool costly = node.op >= Op::sqrt || (node.op == Op::pow && !whole_power);
        if (!costly || node.uses_parameters || budget == 0) return std::nullopt;
        --budget;
        return add_computed_column(data, id);
      });
}

}  // namespace

Rows Dataset::rows() const {
  Rows view{.count = table.row_count};
  for (const NumberColumn& column : table.columns) view.columns.push_back(column.values().data());
  return view;
}

Dataset load_dataset(std::string_view formula, Source& source, const FitOptions& options) {
  Formula parsed = parse_model(formula);
  if (!parsed.expression) throw InputError("the model needs an expression after '~'");
  const Header header(source);
  const auto bound = bind_names(parsed, header, names_claimed_by(options));

  Dataset data{.model = {.graph = std::move(parsed.graph)}};
  Model& model = data.model;
  std::vector<ColumnRequest> requests;
  std::vector<NodeId> leaves;
  for (std::size_t i = 0; i < bound.size(); ++i) {
    if (const auto column = bound[i]) {
      leaves.push_back(model.graph.column(requests.size()));
      requests.push_back({*column});
      model.columns.push_back(header.names()[*column]);
    } else {
      leaves.push_back(model.graph.parameter(model.parameters.size()));
      model.parameters.push_back(parsed.names[i].text);
    }
  }
  const auto to_leaf = [&](NodeId /*id*/, const Node& node) {
    return node.op == Op::parameter ? std::optional(leaves[node.index]) : std::nullopt;
  };
  model.response = model.graph.rewrite(*parsed.response, to_leaf);
  model.prediction = model.graph.rewrite(*parsed.expression, to_leaf);

  if (!model.graph[model.response].uses_columns) {
    throw InputError("the response, left of '~', must be a column or an expression of columns");
  }
  if (model.parameters.empty()) {
    throw InputError(
        fmt::format("the model has no parameter to fit: all its names ({}) are columns of {}",
                    listed(model.columns), source.description()));
  }
  if (!model.graph[model.prediction].uses_columns && model.parameters.size() > 1) {
    throw InputError(fmt::format(
        "the model uses no column: {} were all taken as parameters, and {} has the columns {}",
        listed(model.parameters), source.description(), listed(header.names())));
  }

  data.table = source.load(requests);
  data.skipped = drop_incomplete_rows(data.table);
  if (data.table.row_count < model.parameters.size()) {
    throw InputError(fmt::format("{} has {} complete rows, too few for the {} parameters {}",
                                 source.description(), data.table.row_count,
                                 model.parameters.size(), listed(model.parameters)));
  }
  compute_response(data);
  compute_data_terms(data);
  return data;
}

}  // namespace talweg
