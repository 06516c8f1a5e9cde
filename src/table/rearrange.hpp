// Removes and reorders a table's rows, a window at a time, so that they need not fit in memory.
#pragma once

#include "table/table.hpp"

namespace talweg {

struct SkippedRows {
  std::size_t count = 0;  ///< On all ranks.
  std::vector<std::string> first_places;
};

/// Removes each row that has a missing cell. Borrowed columns are copied only if there is one.
SkippedRows drop_incomplete_rows(Table& table);

/// Brings the rows of each label in a column together, in their order, and returns how many each
/// has. The table no longer knows the rows' places.
std::vector<std::size_t> sort_by_label(Table& table, std::size_t column);

}  // namespace talweg
