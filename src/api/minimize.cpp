// The ways into a minimisation: of a formula, and of a function.
#include "talweg/minimize.hpp"

#include <fmt/format.h>

#include "formula/slips.hpp"
#include "objective/call_budget.hpp"
#include "objective/formula_objective.hpp"
#include "objective/function_objective.hpp"
#include "objective/separable_objective.hpp"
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

/// A formula with its variables, as whichever kind of objective suits its size.
struct Compiled {
  std::vector<std::string> names;
  ObjectiveFactory make_objective;
};

Compiled with_sparse_hessian(SeparableFormula separable) {
  std::vector<std::string> names = separable.names;
  const auto elements = std::make_shared<CompiledElements>(std::move(separable));
  return {std::move(names), [elements] { return elements->objective(); }};
}

/// A written-out formula in a few variables has methods that a sum of elements lacks.
bool is_worth_keeping(const SeparableFormula& separable) {
  constexpr std::size_t kManyTerms = 10'000;
  std::size_t terms = 0;
  for (const SeparableFormula::Form& form : separable.forms) terms += form.rows;
  return std::ssize(separable.names) > kFewUnknowns ||
         (terms > kManyTerms && !separable.names.empty());
}

Compiled compile_formula(std::string_view text, const IsDeclared& is_declared) {
  // A short sum may be inside each term of another, as in sum(i = 1:n, sum(j = 1:3, x[i,j])^2).
  for (const int most_written_out : {1, 32}) {
    const std::optional<Formula> with_sums =
        parse_with_long_sums(text, is_declared, most_written_out);
    if (!with_sums) continue;
    refuse_slips(*with_sums, is_declared);
    std::optional<SeparableFormula> separable = separate(*with_sums, text);
    if (separable && is_worth_keeping(*separable))
      return with_sparse_hessian(std::move(*separable));
  }
  Formula parsed = parse_expression(text, is_declared);
  refuse_slips(parsed, is_declared);
  refuse_comparison(parsed);
  std::vector<std::string> names = parsed.name_texts();
  refuse_if(names.empty(), "the formula has no variable to minimise over");
  if (std::ssize(names) > kFewUnknowns) {
    std::optional<SeparableFormula> separable = separate(parsed, text);
    if (separable && separable->names == names) return with_sparse_hessian(std::move(*separable));
  }
  const auto whole =
      std::make_shared<CompiledFormula>(std::move(parsed.graph), parsed.expression, names.size());
  return {std::move(names), [whole] { return std::make_unique<FormulaObjective>(*whole); }};
}

Figure formula_figure(const Result& result, std::string_view formula, const Compiled& compiled,
                      const Options& options) {
  const Box box = make_box(options.bounds, result.names, PartialStart(result.names.size()));
  const auto value = [&](const Vector& x) {
    return compiled.make_objective()->evaluate(x, Need::value).value;
  };
  return descent_figure(formula, result, box, value, shows_descent(options));
}

}  // namespace

Result minimize(std::string_view formula, const Values& start, const Options& options) {
  const Stopwatch stopwatch;
  const Compiled compiled = compile_formula(formula, declared_in(start, options.bounds));
  const std::vector<std::string>& names = compiled.names;
  const std::unique_ptr<Objective> objective = compiled.make_objective();
  refuse_unnamed_bounds(options);
  refuse_limits_on_calls(options);
  check_minimize_options(options, std::ssize(names), /*has_rows=*/false,
                         objective->traits().is_sparse);

  const PartialStart given = NameIndex(names).arrange(start, Option::start);
  const Box box = make_box(options.bounds, names, given);
  Vector x;
  with_threads(options.threads,
               [&] { x = guess_start(*objective, given, box, Random(options.seed)); });
  Monitor monitor(options);
  Result result =
      minimize_objective(compiled.make_objective, x, box, names, options, monitor, options.threads);
  if (std::isnan(result.objective)) {
    const double value = objective->evaluate(x, Need::value).value;
    const char* fault = std::isnan(value) ? "is NaN" : "is infinite";
    throw InputError(fmt::format("the formula {} at the start, {}; choose another {}",
                                 std::isfinite(value) ? "has no finite slope" : fault,
                                 describe_point(names, as_span(x)), Option::start));
  }
  result.work += objective->work();
  result.seconds.solve = stopwatch.seconds();
  if (options.figure) result.figure = formula_figure(result, formula, compiled, options);
  return result;
}

Figure figure_of(const Result& result, std::string_view formula, const Options& options) {
  const Compiled compiled = compile_formula(formula, declared_in(result.names));
  refuse_if(compiled.names != result.names, "the result is not that of this formula");
  return formula_figure(result, formula, compiled, options);
}

Result detail::minimize_function(const ScalarFunction& f, Input start, const Options& options) {
  const Stopwatch stopwatch;
  refuse_if(!options.bounds.empty(),
            "the variables of a function have no names; bound them with lower and upper");
  const Box box = make_box(options.lower, options.upper, start);
  check_minimize_options(options, std::ssize(start), f.rows > 0, /*is_sparse=*/false);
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
