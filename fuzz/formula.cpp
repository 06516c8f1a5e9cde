// Parses, differentiates and compiles a formula.
#include "formula/differentiate.hpp"
#include "formula/slips.hpp"
#include "kernel/program.hpp"
#include "target.hpp"

void fuzz(std::string_view input) {
  using namespace talweg;
  const bool is_model = input.find('~') != std::string_view::npos;
  const std::vector<std::string> columns{"x", "t"};
  const IsDeclared is_column = declared_in(columns);
  Formula formula = is_model ? parse_model(input, is_column) : parse_expression(input, is_column);
  if (!formula.expression) return;
  refuse_slips(formula, is_column, columns);
  const auto partials = differentiate(formula.graph, *formula.expression, formula.names.size());
  evaluate_scalar(compile(formula.graph, partials, Program::Form::fast),
                  std::vector(formula.names.size(), 0.7));
}
