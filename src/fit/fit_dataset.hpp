// From a model that is bound to its data to the result that the user sees.
#pragma once

#include "fit/dataset.hpp"
#include "fit/groups.hpp"

namespace talweg {

/// The rows of a dataset, wherever they are held.
struct AllRows {
  std::vector<Group> groups;
  std::function<std::string(std::size_t row)> place;  ///< As in Table.
};

/// Those that this process holds. A function's differences stay within `box`.
AllRows local_rows(const Dataset& data, const Box& box);

/// Throws an InputError if the model cannot be evaluated at the start.
FitResult fit_dataset(const Problem& problem, const Dataset& data, const AllRows& rows);

}  // namespace talweg
