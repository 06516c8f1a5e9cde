// Parses, differentiates and compiles a formula, or completes a model as a saved one would be.
#include "fit/response_predictor.hpp"
#include "fit/saved_model.hpp"
#include "formula/differentiate.hpp"
#include "formula/slips.hpp"
#include "kernel/program.hpp"
#include "target.hpp"

void fuzz(std::string_view input) {
  using namespace talweg;
  constexpr std::size_t kMostCompiled = 20'000;  // Nodes. More would only be slow.
  const bool is_model = input.find('~') != std::string_view::npos;
  const std::vector<std::string> columns{"x", "t", "y"};
  const IsDeclared is_column = declared_in(columns);
  Formula formula = is_model ? parse_model(input, is_column) : parse_expression(input, is_column);
  if (formula.takes_other_columns() || formula.graph.size() > kMostCompiled) return;
  refuse_slips(formula, is_column, columns);
  if (!is_model) {
    const auto partials = differentiate(formula.graph, formula.expression, formula.names.size());
    evaluate_scalar(compile(formula.graph, partials, Program::Form::fast),
                    std::vector(formula.names.size(), 0.7));
    return;
  }
  FittedModel saved{.formula = std::string(input)};
  for (const Name& name : formula.names) {
    if (!is_column(name.text)) saved.names.push_back(name.text);
  }
  const RebuiltModel rebuilt = rebuild(saved);
  for (std::size_t k = 0; k < rebuilt.model.responses.size(); ++k)
    static_cast<void>(ResponsePredictor(rebuilt.model, k, std::nullopt));
}
