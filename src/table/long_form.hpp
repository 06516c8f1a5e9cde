// A table with several responses side by side, made into one with a row for each observation.
#pragma once

#include "table/rearrange.hpp"

namespace talweg {

/// An observation that is on no row of the data.
struct AddedRow {
  std::size_t response;
  std::map<std::size_t, std::size_t> labels;  ///< Its codes in some columns.
};

struct LongForm {
  /// Each response that is on the rows, and the columns that it needs.
  std::vector<std::size_t> responses;
  ColumnNeeds needs;
  std::vector<AddedRow> added;
};

/// Repeats each row for each response whose cells it has. It appends a column that is 1 on the
/// first of those and otherwise 0, and then one of the responses' numbers. Any other cell is filled
/// from its column, so that no arithmetic meets a NaN. The order of the rows does not depend on the
/// ranks. Returns how many rows of all ranks each response has.
std::vector<std::size_t> to_long_form(Table& table, const LongForm& form);

}  // namespace talweg
