#include "talweg/minimize.hpp"

#include <fmt/format.h>

#include "formula/parser.hpp"
#include "minimize/formula_objective.hpp"
#include "plot/descent_figure.hpp"
#include "solve/solve.hpp"
#include "support/names.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace talweg {

Result minimize(std::string_view formula, const Values& start, const Options& options) {
  const Stopwatch stopwatch;
  Formula parsed = parse_expression(formula);
  const std::vector<std::string> names = parsed.name_texts();
  if (names.empty()) throw InputError("the formula has no variable to minimise over");
  const CompiledFormula compiled(std::move(parsed.graph), *parsed.expression, names.size());
  refuse_unnamed_bounds(options);
  check_options(options, compiled.traits());

  const PartialStart given = NameIndex(names).arrange(start, "--start");
  const Box box = make_box(options.bounds, names, given);
  FormulaObjective objective(compiled);
  const Vector x = guess_start(objective, given, box, Random(options.seed));

  Monitor monitor(options);
  Options run_options = options;
  run_options.history |= options.figure;
  Result result;
  with_threads(options.threads, [&] {
    result = solve([&] { return std::make_unique<FormulaObjective>(compiled); }, x,
                   {box, names, monitor}, run_options);
  });
  if (std::isnan(result.objective)) {
    const double value = compiled.value(x);
    throw InputError(
        fmt::format("{} at the start, {}; choose another --start",
                    std::isfinite(value)
                        ? "the formula has no finite slope"
                        : fmt::format("the formula is {}", std::isnan(value) ? "NaN" : "infinite"),
                    describe_point(names, as_span(x))));
  }
  result.work += objective.work();
  result.seconds.solve = stopwatch.seconds();
  if (options.figure) {
    result.figure = descent_figure(
        formula, result, box, [&](const Vector& at) { return compiled.value(at); },
        shows_descent(options));
  }
  return result;
}

}  // namespace talweg
