// The rows that have been read, with the lines that they came from.
#pragma once

#include "table/column_reader.hpp"
#include "table/other_lines.hpp"

namespace talweg {

/// The first row of a run of rows on consecutive lines.
struct LineRun {
  std::size_t row;
  std::size_t line;
};

std::size_t line_of_row(const Store<LineRun>& runs, std::size_t row);

/// What has been read since it was last taken. Lines count from 1 at the start of that.
struct RowsRead {
  explicit RowsRead(std::span<const ColumnReader::Kind> kinds);

  std::vector<ColumnReader> columns;
  Store<LineRun> runs;
  OtherLines other_lines;
  std::size_t rows = 0;
  std::size_t lines = 0;
  bool last_row_stands_out = false;  ///< As in FileRows.

  /// Counts rows on the lines from `first_line` on, whose cells have been added to the columns.
  void count_rows(std::size_t first_line, std::size_t count);

  /// Moves the rows of `later`, which are in memory, to the end of these.
  void append(RowsRead& later);

  [[nodiscard]] std::size_t bytes_in_memory() const;
  void move_to(const std::shared_ptr<ScratchFile>& file);

 private:
  /// Whether the row begins a new run, as which it is then remembered.
  bool begins_run(const LineRun& next);

  std::optional<LineRun> last_run_;
};

}  // namespace talweg
