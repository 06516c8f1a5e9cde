// Where a user's function takes the place of a formula in a fit.
#pragma once

#include "talweg/detail/callable.hpp"
#include "talweg/many.hpp"

namespace talweg::detail {

struct CurveFunction {
  std::vector<std::string> parameters;
  /// The columns that the function reads. A row with a gap in one of them is left out.
  std::vector<std::string> predictors;
  std::string response = "y";
  /// The function's values are residuals, so the response is zero, and there may be fewer rows than
  /// parameters.
  bool gives_residuals = false;
  /// Its `sparse_jacobian` is used, and no parameter may be fixed or belong to a group.
  bool is_sparse = false;
  /// Gives the predictions for these rows of the data, ascending, as a function of all the
  /// parameters. It is called once for each group or series. What it returns is called from one
  /// thread, unless `Options::threads` allows more.
  std::function<VectorFunction(std::span<const std::size_t> rows)> on_rows;
};

/// No starting values are searched for: one that is left out is 1, or the nearest bound. The
/// result's `model` has no formula, and so cannot predict or be saved.
TALWEG_API FitResult fit_function(const CurveFunction& function, const Columns& data,
                                  const FitOptions& options);
TALWEG_API ManyFits fit_many(const CurveFunction& function, const Columns& predictors,
                             const ManySeries& series, const FitOptions& options);

/// As those for a formula.
TALWEG_API void add_residuals(FitResult& result, const CurveFunction& function, const Columns& data,
                              const FitOptions& options);
TALWEG_API Figure figure_of(const FitResult& result, const CurveFunction& function,
                            const Columns& data, const FitOptions& options);

/// For parameters that are known by their place, and named x[0], x[1], ... It returns them in that
/// order in `x`. `function` needs only its `on_rows`.
TALWEG_API FitResult fit_by_position(CurveFunction function, std::span<double> x,
                                     const Columns& data, FitOptions options);
/// The same for a function that gives residuals.
TALWEG_API FitResult fit_residuals(const VectorFunction& residuals, std::span<double> x,
                                   const Options& options);

}  // namespace talweg::detail
