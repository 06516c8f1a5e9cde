// Reads the rows in a stretch of text.
#pragma once

#include "table/column_reader.hpp"
#include "table/layout.hpp"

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
  std::size_t rows = 0;
  std::size_t lines = 0;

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

/// A fault in a row, and the place of its column in the header if it has one.
struct RowFault {
  std::size_t line;
  std::optional<std::size_t> column;
  std::string problem;
};

class RowReader {
 public:
  /// `places` are the positions in the layout of the columns to read, and `kinds` how to read each.
  RowReader(const Layout& layout, char line_end, std::span<const std::size_t> places,
            std::span<const ColumnReader::Kind> kinds);

  /// Reads whole lines into `read`. Throws RowFault.
  void feed(std::string_view text);

  [[nodiscard]] bool inside_record() const { return splitter_.inside_record(); }
  /// How many lines the record that is still open has so far.
  [[nodiscard]] std::size_t open_lines() const { return open_lines_; }

  RowsRead read;

 private:
  /// Reads the next lines in one pass while they are nothing but plain numbers, and says whether
  /// there were any.
  bool take_plain_rows(std::string_view& text);
  /// Parses one such line into a row of `batch_`, and returns its end, or null if it is not one.
  const char* parse_plain_row(const char* at, const char* end, std::size_t row);
  void add_row(Fields fields, std::size_t line);

  const Layout& layout_;
  char line_end_;
  std::span<const std::size_t> places_;
  RecordSplitter splitter_;
  std::size_t open_lines_ = 0;
  std::vector<double>
      batch_;  ///< Rows of each field in turn. Empty unless the table is all numbers.
  std::vector<std::uint8_t> point_is_news_;  ///< For each field; such a row is not plain.
};

}  // namespace talweg
