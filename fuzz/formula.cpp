// Parses, differentiates and compiles a formula, or completes a model as a saved one would be.
#include "fit/response_predictor.hpp"
#include "fit/saved_model.hpp"
#include "formula/differentiate.hpp"
#include "formula/slips.hpp"
#include "kernel/program.hpp"
#include "objective/separable_formula.hpp"
#include "target.hpp"

namespace {

void fuzz_long_sums(std::string_view input, const talweg::IsDeclared& is_declared) {
  const std::optional<talweg::Formula> formula =
      talweg::parse_with_long_sums(input, is_declared, 1);
  if (!formula || formula->long_sums.size() > 3) return;
  // A sum of millions of terms would only be slow.
  constexpr double kLargestLimit = 30;
  for (const auto& entry : formula->long_sums) {
    for (const talweg::NodeId limit : {entry.second.first, entry.second.last}) {
      const talweg::Node node = formula->graph[limit];
      if (!node.operands().empty() || !(std::abs(node.value) <= kLargestLimit)) return;
    }
  }
  talweg::separate(*formula, input);
}

}  // namespace

void fuzz(std::string_view input) {
  using namespace talweg;
  constexpr std::size_t kMostCompiled = 20'000;  // Nodes. More would only be slow.
  const bool is_model = input.find('~') != std::string_view::npos;
  const std::vector<std::string> columns{"x", "t", "y"};
  const IsDeclared is_column = declared_in(columns);
  if (!is_model) fuzz_long_sums(input, is_column);
  Formula formula = is_model ? parse_model(input, is_column) : parse_expression(input, is_column);
  if (formula.takes_other_columns() || formula.graph.size() > kMostCompiled) return;
  refuse_slips(formula, is_column, columns);
  if (!is_model) {
    const auto partials = differentiate(formula.graph, formula.expression, formula.names.size());
    evaluate_scalar(compile(formula.graph, partials, Program::Form::fast),
                    std::vector(formula.names.size(), 0.7));
    return;
  }
  FittedModel saved{.formula = std::string(input), .labels = {{"g", {"a"}}}};
  for (const Name& name : formula.names) {
    if (!is_column(name.text)) saved.names.push_back(name.text);
  }
  const RebuiltModel rebuilt = rebuild(saved);
  for (std::size_t k = 0; k < rebuilt.model.responses.size(); ++k)
    static_cast<void>(ResponsePredictor(rebuilt.model, k, std::nullopt));
}
