// Finds a row of totals by its numbers, whatever its label says.
#pragma once

#include "table/table.hpp"

namespace talweg {

/// The rows that this rank has read from one file. They follow those of the file before.
struct FileRows {
  std::size_t file = 0;
  std::size_t end = 0;               ///< The row after the last.
  bool last_row_stands_out = false;  ///< It follows a gap, or begins with a word or nothing.
};

/// Throws an InputError if a file's last row is the sum or the mean of the rows above it in every
/// column of numbers. Every rank calls this.
void refuse_margin_rows(const Table& table, std::span<const FileRows> files);

}  // namespace talweg
