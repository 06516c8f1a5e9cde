#include "fit/prepare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "fit/responses.hpp"
#include "formula/cancellation.hpp"
#include "formula/functions.hpp"
#include "formula/lexer.hpp"
#include "formula/structure.hpp"
#include "model/families.hpp"
#include "rows/scans.hpp"
#include "support/diagnostics.hpp"
#include "support/linear_algebra.hpp"
#include "support/messages.hpp"
#include "support/names.hpp"
#include "support/text.hpp"
#include "table/long_form.hpp"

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

NodeId as_column(Dataset& data, NodeId expression) {
  const bool is_column = data.model.graph[expression].op == Op::column;
  return is_column ? expression : add_computed_column(data, expression);
}

/// The first row of response k, on this rank, on which the condition is 0.
std::optional<std::size_t> first_failure(Dataset& data, std::size_t k, Expr holds) {
  holds = choose(is_row_of(data.model, *holds.graph, k), holds, constant_like(holds, 1));
  if (holds.graph->is_constant(holds.id, 1) || data.table.row_count == 0) return std::nullopt;
  const Program program = compile(*holds.graph, {&holds.id, 1}, Program::Form::exact);
  const Extremes found = find_extremes(program, rows_of(data.table), {}, 0, data.table.row_count);
  return found.least == 0 ? std::optional(found.least_row) : std::nullopt;
}

/// On the rows of response k.
void require_of_each_row(Dataset& data, std::size_t k, Expr holds, std::string_view problem) {
  Model& model = data.model;
  const std::optional<std::size_t> row = first_failure(data, k, holds);
  if (!row) {
    share(data.table.team, {});  // Another rank's bad row comes before any later fault here.
    return;
  }
  if (model.responses[k].is_single)
    fail_at(model.formula, model.responses[k].offset, std::string(problem));
  std::vector<NodeId> shown = Model::nodes_of(model.responses[k]);
  shown.push_back(holds.id);
  std::vector<std::string> names;
  std::vector<double> cells;
  for (const std::size_t j : leaves_of(model.graph, shown, Op::column)) {
    if (j >= model.columns.size() || std::ranges::count(names, model.columns[j]) > 0) continue;
    names.push_back(model.columns[j]);
    cells.push_back(data.table.columns[j].values[*row]);
  }
  throw InputError(fmt::format("{}: {}; the row has {}", data.table.place(*row), problem,
                               describe_point(names, cells)));
}

Expr is_finite_number(Expr x) {
  return apply(Op::less, apply(Op::abs, x), constant_like(x, kInfinity));
}
Expr is_whole_number(Expr x) { return apply(Op::equal, x, apply(Op::floor, x)); }

/// The known standard deviation of a response's rows.
std::optional<NodeId> sigma_of(const Model& model, const Response& response,
                               std::optional<NodeId> sigma) {
  const Distribution& distribution = response.distribution;
  if (distribution.family == Family::plain) return sigma;
  const bool is_known = form_of(model.graph, distribution) == LossForm::squares;
  return is_known ? std::optional(distribution.arguments[1]) : std::nullopt;
}

void check_rows(Dataset& data, std::size_t k, Loss loss, std::optional<NodeId> sigma) {
  Graph& graph = data.model.graph;
  const Response& response = data.model.responses[k];
  const Family family = response.distribution.family;
  const Expr y{&graph, response.observed};
  if (graph[y.id].op != Op::column && !graph[y.id].uses_parameters)
    require_of_each_row(data, k, is_finite_number(y), "the response cannot be computed");
  if (const std::optional<NodeId> known = sigma_of(data.model, response, sigma)) {
    const Expr deviation{&graph, *known};
    require_of_each_row(
        data, k, apply(Op::less, constant_like(y, 0), deviation) * is_finite_number(deviation),
        family == Family::plain ? "sigma must be greater than 0"
                                : "the sd of normal must be greater than 0");
  }
  if (graph[y.id].uses_parameters) return;
  const Support support = support_of(response.distribution, y);
  if (support.rule.empty()) return;
  const bool is_by_loss = family == family_under(loss);
  const std::string under =
      is_by_loss ? fmt::format("the {} loss", to_string(loss)) : std::string(name_of(family));
  require_of_each_row(
      data, k, support.holds,
      fmt::format("under {} the response {}{}", under, support.rule,
                  family == Family::density
                      ? fmt::format(", so leave the others out with {}", Option::where)
                      : ""));
  if (family != Family::binomial) return;
  if (is_by_loss) {
    const bool has_own = first_failure(data, k, is_whole_number(y)).has_value();
    data.model.has_proportions |= share_total(data.table.team, has_own ? 1 : 0) > 0;
  } else {
    require_of_each_row(data, k, is_whole_number(y),
                        fmt::format("under binomial the response counts successes; for proportions "
                                    "of unknown trials, use {}",
                                    set_to(Option::loss, "logistic")));
  }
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
    const bool costly = node.op >= Op::sqrt || (node.op == Op::pow && !whole);
    if (!costly || node.uses_parameters || budget == 0) return std::nullopt;
    --budget;
    return add_computed_column(data, id);
  });
  for (std::size_t k = 0; k < observed.size(); ++k) data.model.responses[k].observed = observed[k];
}

/// One for each group, unless it is about shared parameters alone. The largest group then has it,
/// since a small one may be left out.
std::vector<AddedRow> rows_for_single(const Dataset& data, std::size_t k,
                                      const FitOptions& options) {
  if (!data.group_column) return {{k}};
  const Model& model = data.model;
  const std::vector<bool> is_shared =
      NameIndex(model.parameters).chosen(options.shared, Option::shared);
  const std::vector<std::size_t> counts = count_labels(data.table, *data.group_column);
  const auto used = leaves_of(model.graph, Model::nodes_of(model.responses[k]), Op::parameter);
  if (!options.shared.empty() &&
      std::ranges::all_of(used, [&](std::size_t i) { return is_shared[i]; }))
    return {{k, static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin())}};
  std::vector<AddedRow> rows;
  for (std::size_t label = 0; label < counts.size(); ++label) rows.push_back({k, label});
  return rows;
}

std::vector<std::size_t> columns_needed_by(const Dataset& data, const Response& response,
                                           std::optional<NodeId> sigma) {
  std::vector<NodeId> nodes = Model::nodes_of(response);
  if (sigma && response.distribution.family == Family::plain) nodes.push_back(*sigma);
  std::vector<std::size_t> columns = leaves_of(data.model.graph, nodes, Op::column);
  for (const std::optional<std::size_t>& column : {data.group_column, data.condition_column}) {
    if (column) columns.push_back(*column);
  }
  return columns;
}

void lengthen(Dataset& data, const FitOptions& options, std::optional<NodeId> sigma) {
  Model& model = data.model;
  LongForm form{.group_column = data.group_column};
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
  model.response_number = model.graph.column(data.table.columns.size() - 1);
  for (std::size_t k = 0; k < counts.size(); ++k) {
    if (counts[k] == 0)
      fail_at(model.formula, model.responses[form.responses[k]].offset,
              "no row has all the cells that this line needs");
  }
}

}  // namespace

void keep_rows_where(Dataset& data, NodeId condition) {
  Graph& graph = data.model.graph;
  Expr marked{&graph, condition};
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

void prepare_columns(Dataset& data, const FitOptions& options, std::optional<NodeId> sigma) {
  Model& model = data.model;
  Graph& graph = model.graph;
  model.rewrite([&](NodeId /*id*/, const Node& node) { return without_cancellation(graph, node); });
  complete_responses(model);
  number_scatters(model, options);
  for (std::size_t k = 0; k < model.responses.size(); ++k) check_rows(data, k, options.loss, sigma);

  const Expr one{&graph, graph.constant(1)};
  const Expr deviation = by_response(model, graph, [&](const Response& response) {
    return Expr{&graph, sigma_of(model, response, sigma).value_or(one.id)};
  });
  if (sigma || deviation.id != one.id) model.sigma = as_column(data, deviation.id);
  const Expr target = by_response(model, graph, [&](const Response& response) {
    const auto location = location_of(response.distribution, {&graph, response.observed});
    return location ? location->target : constant_like(one, 0);
  });
  model.response = as_column(data, target.id);
  compute_data_terms(data);
}

}  // namespace talweg
