#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "talweg/base.hpp"
#include "talweg/data.hpp"
#include "talweg/options.hpp"
#include "talweg/result.hpp"

namespace talweg {

struct FitOptions {
  Values start;
  Options solver;
};

struct FitResult : Result {
  std::string formula;
  std::vector<std::string> columns;  ///< The names in the formula that were taken as data.
  double rss = 0;                    ///< Sum of squared residuals.
  std::int64_t rows_used = 0;
  std::int64_t rows_skipped = 0;
};

/// Fits a model such as "y ~ a*exp(-b*x)". Names that are not columns are parameters.
TALWEG_API FitResult fit(std::string_view model, const Columns& data,
                         const FitOptions& options = {});
TALWEG_API FitResult fit(std::string_view model, const Files& data, const FitOptions& options = {});

TALWEG_API std::ostream& operator<<(std::ostream& out, const FitResult& result);
TALWEG_API std::string to_json(const FitResult& result);

}  // namespace talweg
