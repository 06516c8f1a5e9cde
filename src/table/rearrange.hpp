// Removes and reorders a table's rows, a window at a time, so that they need not fit in memory.
#pragma once

#include "table/table.hpp"

namespace talweg {

struct SkippedRows {
  std::size_t count = 0;  ///< On all ranks.
  std::vector<std::string> first_places;
};

/// For each use that rows have, the columns that it needs.
using ColumnNeeds = std::vector<std::vector<std::size_t>>;

/// Which rows of the window that begins at `first` have a missing cell in one of the columns.
std::vector<bool> gaps_in_window(const Table& table, std::size_t first,
                                 std::span<const std::size_t> columns);

/// Removes each row that has a missing cell for every use. Borrowed columns are copied only if
/// there is one.
SkippedRows drop_incomplete_rows(Table& table, const ColumnNeeds& needs);

/// Removes each row that has 0 in the column, and then each label that no row has.
void drop_rows_with_zero(Table& table, std::size_t column);

/// How many rows of all ranks have each label of the column.
std::vector<std::size_t> count_labels(const Table& table, std::size_t column);

/// Brings the rows of each label in a column together, in their order, and returns how many each
/// has. The table no longer knows the rows' places.
std::vector<std::size_t> sort_by_label(Table& table, std::size_t column);

}  // namespace talweg
