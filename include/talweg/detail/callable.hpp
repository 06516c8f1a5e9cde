// Where a user's function enters the compiled library. No Eigen type crosses this line, so the
// caller may compile with other instruction sets, and so other alignment, than the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "talweg/result.hpp"
#include "talweg/scheme.hpp"

namespace talweg::detail {

using Input = std::span<const double>;

struct ScalarFunction {
  std::function<double(Input x)> value;
  /// Returns the value. Empty if there is no exact gradient.
  std::function<double(Input x, std::span<double> gradient)> gradient;
  /// Fills the matrix of second derivatives. Usually empty.
  std::function<void(Input x, std::span<double> hessian)> hessian;
  /// The gradient comes from a tape, so all the arithmetic is known to be in doubles.
  bool is_recorded = false;
  /// Gives the `gradient` with each kink rounded over `width` times the size that its argument has
  /// at `near`. That is empty if there are no kinks.
  std::function<ScalarFunction(Input near, double width)> smoothed;
  std::int64_t calls_spent = 0;  ///< Before it was handed over, which count against Options::calls.
  std::vector<std::string> names;  ///< Of the variables, if they have any, for constraints in text.

  /// For a mean over rows: their number, and the same mean over some of them.
  std::size_t rows = 0;
  std::function<ScalarFunction(std::span<const std::size_t> rows)> on_rows;
};

/// Row by row. No row has a column twice, and they may come in any order.
struct SparseJacobian {
  std::vector<std::size_t> starts{0};  ///< Of each row's entries, and then their total.
  std::vector<std::int32_t> columns;
  std::vector<double> slopes;
  /// A function may give up, and leave rows out, once the squares of their lengths add up to this.
  double most_products = std::numeric_limits<double>::infinity();
};

struct VectorFunction {
  std::function<std::vector<double>(Input x)> values;
  /// Returns the values, and fills the Jacobian column by column. Empty if there is no exact one.
  std::function<std::vector<double>(Input x, std::vector<double>& jacobian)> jacobian;
  /// The same for the entries that are not always zero, or empty.
  std::function<std::vector<double>(Input x, SparseJacobian& jacobian)> sparse_jacobian;
};

/// The outputs must lie between limits. Each list has one limit for all, or one for each.
struct ConstraintFunction {
  VectorFunction outputs;
  std::vector<double> low;
  std::vector<double> high;
  bool is_linear = false;
  std::vector<std::string> names;  ///< Of the variables that it takes, unless that is all in order.
};

/// Derivatives of some outputs by some variables.
struct Slopes {
  std::vector<double> values;     ///< Of the outputs.
  std::vector<double> slopes;     ///< Column by column, one column for each variable.
  std::vector<double> errors;     ///< Laid out as `slopes`; empty unless the scheme is adaptive.
  Scheme scheme = Scheme::exact;  ///< The one that was used.
};

TALWEG_API Slopes gradient_of(const ScalarFunction& f, Input x, const DiffOptions& options);
TALWEG_API double partial_of(const ScalarFunction& f, Input x, std::size_t variable,
                             const DiffOptions& options);
TALWEG_API Slopes jacobian_of(const VectorFunction& f, Input x, const DiffOptions& options);
/// Under `exact`, by adaptive differences of the exact gradient if there is one.
TALWEG_API std::vector<double> hessian_of(const ScalarFunction& f, Input x,
                                          const DiffOptions& options);

TALWEG_API GradientCheck check_gradient_of(const ScalarFunction& f, Input x);

/// For a root, the equations are the options' constraints, and `f` is not called.
TALWEG_API Result solve_function(Goal goal, const ScalarFunction& f, Input start,
                                 const Options& options);
TALWEG_API Figure figure_of(const Result& result, const ScalarFunction& f, const Options& options);

}  // namespace talweg::detail
