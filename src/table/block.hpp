// A block is a run of rows that are alike. Its first rows say what its columns hold.
#pragma once

#include "table/dates.hpp"
#include "table/layout.hpp"

namespace talweg {

/// The rows from which a block is judged. More would slow down the reading of small files.
inline constexpr std::size_t kSampleRows = 60;
/// The most lines of units and the like between a header and its rows.
inline constexpr std::size_t kMostUnitLines = 8;

/// A record that has been kept, with what each of its cells is.
struct Line {
  std::vector<std::string> cells;
  std::vector<Content> kinds;
  std::size_t begin = 0;  ///< Offsets in the text.
  std::size_t end = 0;
  bool begins_with_hash = false;
  bool begins_with_quote = false;
  bool after_gap = false;  ///< The line before it is empty or begins with '#'.

  [[nodiscard]] Content kind(std::size_t column) const {
    return column < kinds.size() ? kinds[column] : Content::empty;
  }
  [[nodiscard]] std::size_t value_count() const;
  [[nodiscard]] std::vector<std::string_view> fields() const {
    return {cells.begin(), cells.end()};
  }
};

/// Gives the lines of a text that are not empty.
class LineCursor {
 public:
  LineCursor(std::string_view text, std::size_t offset, Dialect dialect)
      : text_(text), offset_(offset), splitter_(dialect) {}

  std::optional<Line> next();

 private:
  std::string_view text_;
  std::size_t offset_;
  RecordSplitter splitter_;
  DateParser dates_;
  bool after_gap_ = false;
};

class Block {
 public:
  /// The block that begins at the offset, with any lines of words at its head.
  Block(std::string_view text, std::size_t offset, Dialect dialect);

  /// Removes the lines at its head that are units, or other words about the columns, and returns
  /// the offset after them, if there are any.
  std::optional<std::size_t> skip_units();

  [[nodiscard]] std::span<const Line> rows() const { return rows_; }
  /// The number of cells that most rows have.
  [[nodiscard]] std::size_t width() const { return width_; }
  /// The same without the empty cell that a separator at the end of each row makes.
  [[nodiscard]] std::size_t filled_width() const;
  [[nodiscard]] bool holds_values(std::size_t column) const {
    return column < contents_.size() && is_value(contents_[column]);
  }
  /// The share of its filled cells that are values in rows of the usual width.
  [[nodiscard]] double value_share() const;
  /// R leaves the column of row names out of the header; those are text, or quoted. Bare numbers
  /// may as well be data, with the name of the last column missing.
  [[nodiscard]] bool has_row_names() const;

  /// Fills in what the layout says about rows. Its dialect and names must be set.
  void describe(Layout& layout) const;

 private:
  void measure(std::span<const Line> rows);
  [[nodiscard]] bool is_units(const Line& line) const;
  [[nodiscard]] std::size_t least_fields() const;
  [[nodiscard]] char decimal_mark(char separator) const;
  [[nodiscard]] std::map<std::string, int> summary_evidence() const;

  std::vector<Line> rows_;
  std::vector<Content> contents_;
  std::size_t width_ = 0;
  HashLines hash_lines_ = HashLines::comments;
};

}  // namespace talweg
