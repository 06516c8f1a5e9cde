#pragma once

#include <span>
#include <string>
#include <vector>

namespace talweg {

/// A named view of numbers that the caller owns. NaN marks a missing value.
struct Column {
  std::string name;
  std::span<const double> values;
  std::span<const std::string>
      texts;  ///< In place of `values`, for group labels or a yes/no response.
};

using Columns = std::vector<Column>;

/// CSV files whose rows are read one file after another. The path "-" is standard input.
struct Files {
  std::vector<std::string> paths;
};

}  // namespace talweg
