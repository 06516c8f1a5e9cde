// One model fitted to each of many series, such as the pixels of an image stack.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "talweg/fit.hpp"

namespace talweg {

struct ManySeries {
  std::string name;                ///< Of the response, in the model.
  std::span<const double> values;  ///< One series after another. NaN marks a missing value.
  /// Starting values that differ from series to series.
  std::map<std::string, std::span<const double>> starts;
};

/// Arrays with one row for each series; NaN where a value does not exist.
struct ManyFits {
  std::vector<std::string> names;  ///< Without fixed parameters.
  std::vector<double> parameters;
  std::vector<double> standard_errors;
  std::vector<double> covariances;          ///< A matrix for each series.
  std::vector<Interval> profile_intervals;  ///< Under `FitOptions::profile`.
  std::vector<std::uint8_t> undetermined;   ///< 1 for a parameter that is.
  std::vector<std::string> derived_names;
  std::vector<DerivedQuantity> derived;
  std::vector<double> rss;
  std::vector<Status> statuses;
  std::vector<Reason> reasons;
  std::map<std::size_t, std::string> messages;  ///< Of each series that did not converge.
};

/// Each series is as long as the `predictors`. One that fails spoils no other.
TALWEG_API ManyFits fit_many(std::string_view model, const Columns& predictors,
                             const ManySeries& series, const FitOptions& options = {});

}  // namespace talweg
