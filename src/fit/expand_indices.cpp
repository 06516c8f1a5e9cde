#include "fit/expand_indices.hpp"

#include <algorithm>
#include <utility>

#include "fit/elements.hpp"
#include "formula/structure.hpp"
#include "model/policy.hpp"
#include "support/diagnostics.hpp"

namespace talweg {
namespace {

/// Without the definitions, and the last parameters if only those use them.
Model pooled_model(Model model) {
  model.derived.clear();
  std::vector<NodeId> nodes;
  for (const Response& response : model.responses)
    std::ranges::copy(Model::nodes_of(response), std::back_inserter(nodes));
  const std::vector<std::size_t> used = leaves_of(model.graph, nodes, Op::parameter);
  refuse_if(used.empty(), "no '~' line has a parameter to fit");
  model.parameters.resize(used.back() + 1);
  return model;
}

/// A definition such as `half[dye]` or `area[1]` keeps those of its indices that are no columns.
IndexedName indexed_like(const std::string& definition, const std::vector<std::string>& columns) {
  const std::size_t bracket = definition.find('[');
  IndexedName name{definition.substr(0, bracket), {}, columns};
  if (bracket != std::string::npos)
    name.indices = by_columns(definition.substr(bracket + 1, definition.size() - bracket - 2),
                              [](const std::string&) { return false; });
  for (const std::string& column : columns) {
    if (std::ranges::count(name.indices, column) == 0) name.indices.push_back(column);
  }
  return name;
}

/// A definition is reported for each label. One that crosses labels may differ on every row, so it
/// is left out if it is only a step on the way to a response.
void add_instances(Derived& quantity, const Dataset& data, const NameIndex& elements) {
  const Model& pooled = data.model;
  std::vector<std::string> parameters;
  for (const std::size_t j : leaves_of(pooled.graph, {&quantity.value, 1}, Op::parameter))
    parameters.push_back(pooled.parameters[j]);
  const std::vector<std::string> columns = index_columns(data.indexed, parameters);
  const bool is_crossed = std::ranges::none_of(parameters, [&](const std::string& parameter) {
    return index_columns(data.indexed, {&parameter, 1}).size() == columns.size();
  });
  if (is_crossed && quantity.is_observed) return;

  const IndexedName name = indexed_like(quantity.name, columns);
  for (const RowLabels& labels : distinct_labels(data, columns)) {
    Derived::Instance instance{columns.empty() ? quantity.name : name.element(labels)};
    for (const std::string& parameter : parameters) {
      const auto indexed = data.indexed.find(parameter);
      const std::optional<std::size_t> place = indexed == data.indexed.end()
                                                   ? elements.at(parameter, "the formula")
                                                   : elements.find(indexed->second.element(labels));
      if (place) instance.parameters.push_back(*place);
    }
    if (instance.parameters.size() == parameters.size())
      quantity.instances.push_back(std::move(instance));
  }
}

/// What keeps a fit from gathering its parameters, if anything does.
std::optional<std::string> obstacle_to_gathering(const Dataset& data) {
  if (data.group_column)
    return fmt::format("beside {}; write the group as one more index", Option::by);
  if (data.model.predictor_errors) return fmt::format("under {}", Option::sigma_x);
  if (data.table.team != nullptr) return "on several ranks; run it as one process";
  if (data.table.columns.front().values.file())
    return fmt::format("where the rows are streamed; give more {}", Option::memory);
  return std::nullopt;
}

/// Replaces each pooled parameter by its leaf.
void substitute(Model& model, const std::vector<NodeId>& leaves) {
  const Graph::Rule rule = [&](NodeId /*id*/, const Node& node) {
    return node.op == Op::parameter ? std::optional(leaves[node.index]) : std::nullopt;
  };
  model.rewrite(rule);
  for (Response& response : model.responses) {
    if (model.is_general() && response.distribution.family != Family::plain)
      response.log_density = model.graph.rewrite(response.log_density, rule);
  }
}

NodeId chosen_by_label(Graph& graph, const Indexing::Place& place) {
  Expr chosen{&graph, graph.parameter(place.first)};
  for (std::size_t code = 1; code < place.count; ++code) {
    const Expr label{&graph, graph.column(place.column.value())};
    chosen = choose(apply(Op::equal, label, constant_like(label, static_cast<double>(code))),
                    Expr{&graph, graph.parameter(place.first + code)}, chosen);
  }
  return chosen.id;
}

/// The gathered columns follow the table's. One number after the parameters is left free, for the
/// shift that ResponseProgram takes.
void number_gathered(Model& model, Indexing& indexing, std::size_t table_width) {
  for (const std::vector<std::size_t>& part : indexing.parts) {
    for (const std::size_t j : part) {
      Indexing::Place& place = indexing.places[j];
      const std::size_t before = model.graph.gathered.size();
      place.in_graph = place.column ? model.parameters.size() + 1 + before : place.first;
      if (place.column) model.graph.gathered[place.in_graph] = table_width + before;
    }
  }
}

}  // namespace

void expand_indices(Dataset& data, const Values& fixed) {
  Model& model = data.model;
  refuse_if(!model.integrals.empty(),
            "a model with a density can have no indexed parameter, since each label would need its "
            "own integral; use {} and {}",
            Option::by, Option::shared);
  const auto indexing = std::make_shared<Indexing>(Indexing{pooled_model(model)});
  std::vector<std::string> names = list_elements(data, *indexing);
  const NameIndex elements(names);
  const std::vector<std::optional<double>> values = elements.arrange(fixed, Option::fix);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (const std::optional<double> value = values[i]) indexing->held[i] = *value;
  }
  refuse_if(indexing->held.size() == names.size(), "the model has no parameter that is not fixed");
  std::vector<Derived> derived = std::exchange(model.derived, {});
  for (Derived& quantity : derived) add_instances(quantity, data, elements);
  model.parameters = std::move(names);

  const std::optional<std::string> obstacle = obstacle_to_gathering(data);
  refuse_if(obstacle && std::ssize(model.parameters) > kMostListedUnknowns,
            "the labels make {} parameters, and the limit is {} {}", model.parameters.size(),
            kMostListedUnknowns, obstacle.value_or(""));
  if (!obstacle && prefers_sparse(model.parameters.size(), data.total_rows))
    number_gathered(model, *indexing, data.table.columns.size());
  std::vector<NodeId> leaves;
  for (const Indexing::Place& place : indexing->places)
    leaves.push_back(model.is_gathered() ? model.graph.parameter(place.in_graph)
                                         : chosen_by_label(model.graph, place));
  substitute(model, leaves);
  model.derived = std::move(derived);
  model.indexing = indexing;
}

}  // namespace talweg
