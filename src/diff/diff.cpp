#include "talweg/diff.hpp"

#include <fmt/format.h>

#include "formula/parser.hpp"
#include "minimize/formula_objective.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

/// The default step balances truncation against rounding, in proportion to the size of x.
double finite_difference(const CompiledFormula& formula, Vector x, Index i,
                         const DiffOptions& options) {
  const bool central = options.scheme == Scheme::central;
  const double center = x(i);
  const double size = center == 0 ? 1 : std::abs(center);
  const double step =
      options.step.value_or(size * (central ? std::cbrt(kEpsilon) : std::sqrt(kEpsilon)));
  const double high = center + step;
  const double low = central ? center - step : center;
  x(i) = high;
  const double above = formula.value(x);
  x(i) = low;
  return (above - formula.value(x)) / (high - low);
}

}  // namespace

Derivatives diff(std::string_view formula, const Values& point, const DiffOptions& options) {
  if (options.step && options.scheme == Scheme::exact) {
    throw InputError("--step is for finite differences; add --scheme forward or central");
  }
  if (options.step && !(*options.step > 0 && std::isfinite(*options.step))) {
    throw InputError(fmt::format("--step must be a positive number, not {}", *options.step));
  }
  Formula parsed = parse_expression(formula);
  Derivatives result{.names = parsed.name_texts(), .scheme = options.scheme};
  for (const auto& value : NameIndex(result.names).arrange(point, "--at")) {
    if (!value) {
      throw InputError(fmt::format("--at gives no value for {}",
                                   quoted_text(result.names[result.point.size()])));
    }
    result.point.push_back(*value);
  }

  const CompiledFormula compiled(std::move(parsed.graph), *parsed.expression, result.names.size());
  Point at{.x = to_vector(result.point)};
  compiled.evaluate(at.x, Need::gradient, at);
  if (!std::isfinite(at.value)) {
    throw InputError(fmt::format("the formula is {} at {}",
                                 std::isnan(at.value) ? "NaN" : "infinite",
                                 describe_point(result.names, result.point)));
  }
  for (Index i = 0; options.scheme != Scheme::exact && i < at.x.size(); ++i) {
    at.gradient(i) = finite_difference(compiled, at.x, i, options);
  }
  result.value = at.value;
  result.gradient = to_std(at.gradient);
  return result;
}

}  // namespace talweg
