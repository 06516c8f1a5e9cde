#include "fit/responses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formula/lexer.hpp"
#include "formula/structure.hpp"
#include "model/families.hpp"

namespace talweg {
namespace {

bool any_uses_columns(const Graph& graph, std::span<const NodeId> nodes) {
  return std::ranges::any_of(nodes, [&](NodeId id) { return graph[id].uses_columns; });
}

void check_density(Model& model, const Response& response, const Distribution& density) {
  Graph& graph = model.graph;
  const auto require = [&](bool holds, const char* problem) {
    if (!holds) fail_at(model.formula, response.offset, problem);
  };
  const Node low = graph[density.arguments[1]];
  const Node high = graph[density.arguments[2]];
  require(low.op == Op::constant && high.op == Op::constant && low.value < high.value &&
              std::isfinite(high.value - low.value),
          "the limits of a density must be finite numbers, the lower one first");
  bool has_variable = false;
  const NodeId rest = graph.rewrite(density.arguments[0], [&](NodeId id, const Node& node) {
    const bool is_variable = id == response.observed && node.op != Op::constant;
    has_variable |= is_variable;
    return is_variable ? std::optional(graph.parameter(0)) : std::nullopt;
  });
  require(!graph[rest].uses_columns,
          "the shape of a density can use no column but its response, or each row would need its "
          "own integral; normalise it yourself, and give its logarithm to loglik");
  require(has_variable || graph[rest].op == Op::constant,
          "the shape of a density must be a function of its response");
}

void check_response(Model& model, const Response& response) {
  if (model.graph[response.observed].uses_parameters && !response.is_single) {
    fail_at(model.formula, response.offset,
            "a line with a parameter left of '~' is one observation, and so can use no column");
  }
  if (response.is_single && response.distribution.family == Family::plain) {
    fail_at(model.formula, response.offset,
            "this line uses no column, so it needs a distribution, as in b ~ normal(-0.5, 0.02)");
  }
  Distribution::for_each(response.distribution, [&](const Distribution& part) {
    if (part.family == Family::density) check_density(model, response, part);
  });
}

}  // namespace

void add_responses(Model& model, const Formula& formula, const Leaves& leaves) {
  for (const Observation& line : formula.observations)
    model.responses.push_back(
        {line.name, line.offset, line.part, line.response, line.distribution});
  for (const Definition& definition : formula.definitions) {
    if (definition.is_real)
      model.derived.push_back({definition.name, definition.nodes[0], definition.is_observed});
  }
  model.rewrite([&](NodeId /*id*/, const Node& node) -> std::optional<NodeId> {
    if (node.op == Op::parameter) return leaves.names[node.index];
    if (node.op == Op::column) return leaves.comparisons[node.index];
    return std::nullopt;
  });
  std::erase_if(model.derived, [&](const Derived& quantity) {
    const Node node = model.graph[quantity.value];
    return node.uses_columns || !node.uses_parameters;
  });
  if (formula.takes_other_columns()) return;
  for (Response& response : model.responses) {
    // The two parts of a complex line are on the same rows.
    response.is_single = std::ranges::none_of(model.responses, [&](const Response& part) {
      return part.offset == response.offset && any_uses_columns(model.graph, Model::nodes_of(part));
    });
    check_response(model, response);
  }
}

// The likelihood grows without limit as the width shrinks and the parameters meet.
void refuse_fitted_widths(const Model& model) {
  std::vector<NodeId> of_data;
  for (const Response& response : model.responses) {
    const std::vector<NodeId> nodes = Model::nodes_of(response);
    if (!response.is_single) of_data.insert(of_data.end(), nodes.begin(), nodes.end());
  }
  const std::vector<std::size_t> known = leaves_of(model.graph, of_data, Op::parameter);
  for (const Response& response : model.responses) {
    if (!response.is_single) continue;
    std::vector<NodeId> widths = response.distribution.all_arguments();
    if (response.distribution.family == Family::normal) widths.erase(widths.begin());
    for (const std::size_t i : leaves_of(model.graph, widths, Op::parameter)) {
      if (std::ranges::binary_search(known, i)) continue;
      fail_at(model.formula, response.offset,
              fmt::format("fitting {} would need a marginal likelihood, which Talweg lacks; give "
                          "the width of this distribution as a number",
                          quoted_text(model.parameters[i])));
    }
  }
}

void apply_loss(Model& model, Loss loss) {
  const Family family = family_under(loss);
  for (Response& response : model.responses) {
    Distribution& distribution = response.distribution;
    if (distribution.family != Family::plain) continue;
    distribution.family = family;
    if (family == Family::binomial)
      distribution.arguments.insert(distribution.arguments.begin(), model.graph.constant(1));
  }
}

void complete_responses(Model& model, bool all_densities) {
  Graph& graph = model.graph;
  for (const Response& response : model.responses) {
    const bool has_location =
        location_of(response.distribution, {&graph, response.observed}).has_value();
    model.form = std::max(model.form,
                          has_location ? form_of(graph, response.distribution) : LossForm::general);
  }
  model.prediction =
      by_response(model, graph, [&](const Response& response) {
        const auto location = location_of(response.distribution, {&graph, response.observed});
        return location ? location->curve : Expr{&graph, graph.constant(0)};
      }).id;
  if (!model.is_general() && !all_densities) return;
  for (Response& response : model.responses) {
    if (response.distribution.family == Family::plain) continue;
    const Expr density = log_density(model, response.distribution, {&graph, response.observed});
    response.log_density = density.id;
    response.loss = (-density).id;
  }
}

}  // namespace talweg
