// From data that have been read to the result that the user sees.
#pragma once

#include <functional>

#include "fit/groups.hpp"

namespace talweg {

/// The rows of a Dataset, on all ranks.
struct AllRows {
  std::vector<Group> groups;                          ///< Without --by, one that has no label.
  std::function<std::string(std::size_t row)> place;  ///< As that of Table, without --by.
};

FitResult fit_dataset(std::string_view formula, const Dataset& data, const AllRows& rows,
                      const FitOptions& options);

}  // namespace talweg
