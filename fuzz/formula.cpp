// Parses, differentiates and compiles a formula.
#include "formula/differentiate.hpp"
#include "formula/parser.hpp"
#include "kernel/program.hpp"
#include "target.hpp"

void fuzz(std::string_view input) {
  using namespace talweg;
  const bool is_model = input.find('~') != std::string_view::npos;
  Formula formula = is_model ? parse_model(input) : parse_expression(input);
  if (!formula.expression) return;
  const auto partials = differentiate(formula.graph, *formula.expression, formula.names.size());
  evaluate_scalar(compile(formula.graph, partials, Program::Form::fast),
                  std::vector(formula.names.size(), 0.7));
}
