#include "fit/saved_model.hpp"

#include "fit/responses.hpp"
#include "model/families.hpp"
#include "support/diagnostics.hpp"
#include "support/names.hpp"

namespace talweg {
namespace {

NodeId rebuild_linear_model(const FittedModel& saved, Model& model) {
  const NameIndex parameters(saved.names);
  const auto parameter = [&](const std::string& name) {
    return model.graph.parameter(parameters.at(name, "the saved formula"));
  };
  const bool has_column = NameIndex(saved.predictors).find("intercept").has_value();
  std::vector<NodeId> coefficients{parameter(has_column ? "(intercept)" : "intercept")};
  std::vector<NodeId> columns;
  for (const std::string& name : saved.predictors) {
    coefficients.push_back(parameter(name));
    columns.push_back(model.graph.column(columns.size()));
  }
  return linear_model(model.graph, coefficients, columns, family_under(saved.loss));
}

}  // namespace

RebuiltModel rebuild(const FittedModel& saved) {
  refuse_if(saved.formula.empty(), "this model has no formula; call your function instead");
  Formula formula = parse_model(saved.formula, declared_in(saved.names, saved.predictors));
  Model model{.formula = saved.formula, .graph = std::move(formula.graph)};
  model.parameters = saved.names;
  model.columns = saved.predictors;

  const NameIndex parameters(saved.names);
  const NameIndex predictors(saved.predictors);
  Leaves leaves;
  for (const Name& name : formula.names) {
    if (const auto column = predictors.find(name.text)) {
      leaves.names.push_back(model.graph.column(*column));
    } else if (const auto parameter = parameters.find(name.text); parameter && !name.in_response) {
      leaves.names.push_back(model.graph.parameter(*parameter));
    } else {
      leaves.names.push_back(model.graph.column(model.columns.size()));
      model.columns.push_back(name.text);
    }
  }
  for (std::size_t k = 0; k < formula.comparisons.size(); ++k)
    leaves.comparisons.push_back(model.graph.column(model.columns.size() + k));
  add_responses(model, formula, leaves);
  if (formula.takes_other_columns())
    model.responses[0].distribution.arguments = {rebuild_linear_model(saved, model)};
  apply_loss(model, saved.loss);
  complete_responses(model, /*all_densities=*/true);
  return {std::move(model), std::move(formula.comparisons)};
}

}  // namespace talweg
