#include "fit/check_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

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

namespace talweg {
namespace {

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

Expr is_whole_number(Expr x) { return apply(Op::equal, x, apply(Op::floor, x)); }

void check_rows_of(Dataset& data, std::size_t k, Loss loss, std::optional<NodeId> sigma) {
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
    refuse_if(data.model.has_proportions && data.model.responses.size() > 1,
              "proportions of unknown trials have no likelihood to add to that of another line; "
              "write successes ~ binomial(trials, p)");
  } else {
    const Expr trials{&graph, response.distribution.arguments[0]};
    if (!graph[trials.id].uses_parameters)
      require_of_each_row(data, k, is_whole_number(trials), "the trials must be a whole number");
    require_of_each_row(data, k, is_whole_number(y),
                        fmt::format("under binomial the response counts successes; for proportions "
                                    "of unknown trials, use {}",
                                    set_to(Option::loss, "logistic")));
  }
}

}  // namespace

std::optional<NodeId> sigma_of(const Model& model, const Response& response,
                               std::optional<NodeId> sigma) {
  const Distribution& distribution = response.distribution;
  if (distribution.family == Family::plain) return sigma;
  const bool is_known = form_of(model.graph, distribution) == LossForm::squares;
  return is_known ? std::optional(distribution.arguments[1]) : std::nullopt;
}

void check_rows(Dataset& data, Loss loss, std::optional<NodeId> sigma) {
  for (std::size_t k = 0; k < data.model.responses.size(); ++k) check_rows_of(data, k, loss, sigma);
}

}  // namespace talweg
