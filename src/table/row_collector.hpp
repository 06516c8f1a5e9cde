// Collects the rows that have been read: in memory while they fit, and then in a scratch file.
#pragma once

#include "table/rows_read.hpp"

namespace talweg {

class RowCollector {
 public:
  RowCollector(std::span<const ColumnReader::Kind> kinds, const ReadSettings& settings);

  [[nodiscard]] std::size_t lines() const { return all_.lines + pending_.lines; }
  [[nodiscard]] std::size_t rows() const { return all_.rows + pending_.rows; }

  [[nodiscard]] bool last_row_stands_out() const {
    return (pending_.rows > 0 ? pending_ : all_).last_row_stands_out;
  }

  /// Moves the rows of `later` to the end of these.
  void append(RowsRead& later);

  /// Prepares for about this many rows in all.
  void expect(std::size_t rows);

  RowsRead finish();

 private:
  /// Spills if the columns may not take this much memory, and says whether they are spilled.
  bool spill_beyond(std::size_t bytes);

  const ReadSettings& settings_;
  std::optional<std::size_t> budget_;
  RowsRead all_;
  RowsRead pending_;  ///< Once `all_` is spilled, these wait to be written in bulk.
  bool spilled_ = false;
};

}  // namespace talweg
