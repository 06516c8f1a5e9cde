#include "fit/arrange_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "fit/prepare.hpp"
#include "formula/lexer.hpp"
#include "formula/structure.hpp"
#include "support/messages.hpp"
#include "support/names.hpp"
#include "support/text.hpp"
#include "table/label_tuples.hpp"
#include "table/long_form.hpp"

namespace talweg {
namespace {

/// One for each label that it uses. There are as many for each group, unless it is about shared
/// parameters alone. The largest group then has them, since a small one may be left out.
std::vector<AddedRow> rows_for_single(const Dataset& data, std::size_t k,
                                      const FitOptions& options) {
  const Model& model = data.model;
  const std::vector<NodeId> nodes = Model::nodes_of(model.responses[k]);
  std::vector<std::size_t> columns = data.columns_of_labels(data.labels_used_by(nodes));
  AddedRow common{k};
  if (data.group_column) {
    const std::vector<bool> is_shared =
        NameIndex(model.parameters).chosen(options.shared, Option::shared);
    const auto is_common = [&](std::size_t i) { return is_shared[i]; };
    if (!options.shared.empty() &&
        std::ranges::all_of(leaves_of(model.graph, nodes, Op::parameter), is_common)) {
      const std::vector<std::size_t> counts = count_labels(data.table, *data.group_column);
      common.labels[*data.group_column] = std::ranges::max_element(counts) - counts.begin();
    } else {
      columns.push_back(*data.group_column);
    }
  }
  if (columns.empty()) return {common};
  std::vector<AddedRow> rows;
  for (const LabelTuple& tuple : distinct_tuples(data.table, columns)) {
    rows.push_back(common);
    for (std::size_t j = 0; j < columns.size(); ++j) rows.back().labels[columns[j]] = tuple[j];
  }
  return rows;
}

std::vector<std::size_t> columns_needed_by(const Dataset& data, const Response& response,
                                           std::optional<NodeId> sigma) {
  std::vector<NodeId> nodes = Model::nodes_of(response);
  if (sigma && response.distribution.family == Family::plain) nodes.push_back(*sigma);
  std::vector<std::size_t> columns = leaves_of(data.model.graph, nodes, Op::column);
  std::ranges::copy(data.columns_of_labels(data.labels_used_by(nodes)),
                    std::back_inserter(columns));
  for (const std::optional<std::size_t>& column : {data.group_column, data.condition_column}) {
    if (column) columns.push_back(*column);
  }
  return columns;
}

void lengthen(Dataset& data, const FitOptions& options, std::optional<NodeId> sigma) {
  Model& model = data.model;
  LongForm form;
  for (std::size_t k = 0; k < model.responses.size(); ++k) {
    if (model.responses[k].is_single) continue;
    form.responses.push_back(k);
    form.needs.push_back(columns_needed_by(data, model.responses[k], sigma));
  }
  data.skipped = drop_incomplete_rows(data.table, form.needs);
  for (std::size_t k = 0; k < model.responses.size(); ++k) {
    if (model.responses[k].is_single)
      std::ranges::copy(rows_for_single(data, k, options), std::back_inserter(form.added));
  }
  const std::vector<std::size_t> counts = to_long_form(data.table, form);
  model.is_first_of_row = model.graph.column(data.table.columns.size() - 2);
  model.response_number = model.graph.column(data.table.columns.size() - 1);
  for (std::size_t k = 0; k < counts.size(); ++k) {
    if (counts[k] > 0) continue;
    std::vector<std::string> names;
    for (const std::size_t j : form.needs[k]) {
      if (j < model.columns.size()) names.push_back(model.columns[j]);
    }
    fail_at(model.formula, model.responses[form.responses[k]].offset,
            fmt::format("no row has all the cells that this line needs: {}", listed(names)));
  }
}

}  // namespace

void keep_rows_where(Dataset& data, NodeId condition) {
  Graph& graph = data.model.graph;
  Expr marked{&graph, condition};
  // A comparison with NaN is false, but 0 times NaN marks the row as missing.
  for (const std::size_t j : leaves_of(graph, {&condition, 1}, Op::column))
    marked = marked + 0 * Expr{&graph, graph.column(j)};
  data.condition_column = graph[add_computed_column(data, marked.id)].index;
  drop_rows_with_zero(data.table, *data.condition_column);
}

void arrange_rows(Dataset& data, const FitOptions& options, std::optional<NodeId> sigma) {
  if (data.model.responses.size() > 1) {
    lengthen(data, options, sigma);
  } else {
    std::vector<std::size_t> all(data.table.columns.size());
    std::iota(all.begin(), all.end(), 0);
    data.skipped = drop_incomplete_rows(data.table, {all});
  }
  data.total_rows = share_total(data.table.team, data.table.row_count);
}

}  // namespace talweg
