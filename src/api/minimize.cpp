// The ways into a minimisation: of a formula, and of a function.
#include "talweg/minimize.hpp"

#include <fmt/format.h>

#include "formula/slips.hpp"
#include "objective/call_budget.hpp"
#include "objective/formula_objective.hpp"
#include "objective/function_objective.hpp"
#include "plot/descent_figure.hpp"
#include "start/guess.hpp"
#include "support/diagnostics.hpp"
#include "support/names.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"
#include "verdict/solve.hpp"

namespace talweg {
namespace {

Result minimize_objective(const ObjectiveFactory& make_objective, const Vector& start,
                          const Box& box, std::span<const std::string> names,
                          const Options& options, Monitor& monitor, int threads) {
  Result result;
  with_threads(threads, [&] {
    result = solve(make_objective, start, {box, names, monitor}, options, History::outline);
  });
  name_options(result, options.option_namer);
  return result;
}

void refuse_comparison(const Formula& formula) {
  const Op op = formula.graph[formula.expression].op;
  refuse_if(op == Op::equal || op == Op::not_equal || op == Op::less || op == Op::less_equal,
            "the formula is a comparison, which is only ever 0 or 1; to solve left == right, "
            "minimise (left - right)^2");
}

Figure formula_figure(const Result& result, std::string_view formula,
                      const CompiledFormula& compiled, const Options& options) {
  const Box box = make_box(options.bounds, result.names, PartialStart(result.names.size()));
  return descent_figure(
      formula, result, box, [&](const Vector& x) { return compiled.value(x); },
      shows_descent(options));
}

}  // namespace

Result minimize(std::string_view formula, const Values& start, const Options& options) {
  const Stopwatch stopwatch;
  const IsDeclared is_declared = declared_in(start, options.bounds);
  Formula parsed = parse_expression(formula, is_declared);
  refuse_slips(parsed, is_declared);
  refuse_comparison(parsed);
  const std::vector<std::string> names = parsed.name_texts();
  refuse_if(names.empty(), "the formula has no variable to minimise over");
  const CompiledFormula compiled(std::move(parsed.graph), parsed.expression, names.size());
  refuse_unnamed_bounds(options);
  refuse_limits_on_calls(options);
  check_minimize_options(options, std::ssize(names), /*has_rows=*/false);

  const PartialStart given = NameIndex(names).arrange(start, Option::start);
  const Box box = make_box(options.bounds, names, given);
  FormulaObjective objective(compiled);
  const Vector x = guess_start(objective, given, box, Random(options.seed));
  Monitor monitor(options);
  Result result = minimize_objective([&] { return std::make_unique<FormulaObjective>(compiled); },
                                     x, box, names, options, monitor, options.threads);
  if (std::isnan(result.objective)) {
    const double value = compiled.value(x);
    const char* fault = std::isnan(value) ? "is NaN" : "is infinite";
    throw InputError(fmt::format("the formula {} at the start, {}; choose another {}",
                                 std::isfinite(value) ? "has no finite slope" : fault,
                                 describe_point(names, as_span(x)), Option::start));
  }
  result.work += objective.work();
  result.seconds.solve = stopwatch.seconds();
  if (options.figure) result.figure = formula_figure(result, formula, compiled, options);
  return result;
}

Figure figure_of(const Result& result, std::string_view formula, const Options& options) {
  Formula parsed = parse_expression(formula, declared_in(result.names));
  refuse_if(parsed.name_texts() != result.names, "the result is not that of this formula");
  return formula_figure(result, formula,
                        {std::move(parsed.graph), parsed.expression, result.names.size()}, options);
}

Result detail::minimize_function(const ScalarFunction& f, Input start, const Options& options) {
  const Stopwatch stopwatch;
  refuse_if(!options.bounds.empty(),
            "the variables of a function have no names; bound them with lower and upper");
  const Box box = make_box(options.lower, options.upper, start);
  check_minimize_options(options, std::ssize(start), f.rows > 0);
  Monitor monitor(options);
  CallBudget budget(f, options.calls, monitor);
  const Vector x = to_vector(start);
  // The function may not be safe to call from several threads, unless the caller says so.
  const bool has_many_runs = options.global || is_comparison(options.compare);
  Result result = minimize_objective(
      [&] { return std::make_unique<FunctionObjective>(budget.function(), x, box, options.tol); },
      x, box, {}, options, monitor, has_many_runs && options.threads == 0 ? 1 : options.threads);
  budget.mark_if_spent(result, options.option_namer);
  refuse_if(std::isnan(result.objective),
            "the function or its gradient is not finite at the start");
  if (!f.gradient) {
    result.derivatives = Scheme::central;
    result.notes.emplace_back(kNoteOnDifferences);
  }
  result.seconds.solve = stopwatch.seconds();
  if (options.figure) result.figure = figure_of(result, f, options);
  return result;
}

Figure detail::figure_of(const Result& result, const ScalarFunction& f, const Options& options) {
  return descent_figure(
      "", result, make_box(options.lower, options.upper, result.parameters),
      [&](const Vector& x) { return f.value(as_span(x)); }, shows_descent(options));
}

}  // namespace talweg
