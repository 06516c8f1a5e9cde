// The lines below a table. They are left out, provided that the table does not go on among them.
#pragma once

#include "table/row_pattern.hpp"

namespace talweg {

/// A fault in a row, and the place of its column in the header if it has one.
struct RowFault {
  std::size_t line;
  std::optional<std::size_t> column;
  std::string problem;
  std::size_t lines_up = 0;  ///< The fault is this far above `line`, where it came to light.
};

class Footer {
 public:
  /// `as_row` is what is wrong with the footer's first line, should it prove to be in the table.
  Footer(const Layout& layout, const WantedNames& wanted, RowFault as_row)
      : layout_(layout), wanted_(wanted), as_row_(std::move(as_row)) {}

  /// Takes each of its records in turn, the first one included. Throws RowFault.
  void add(const Record& record, std::size_t line, RowPattern& pattern);
  /// Takes empty lines and comments.
  void skip(std::size_t lines) { lines_ += lines; }
  /// At the end of the file, whose next line would be `line`. Throws RowFault.
  void finish(std::size_t line) const;

 private:
  void add_summary(const SummaryLabel& label, std::size_t line);
  void add_words(const Record& record);
  [[noreturn]] void refuse(std::size_t line) const;

  const Layout& layout_;
  const WantedNames& wanted_;
  RowFault as_row_;
  std::size_t lines_ = 0;
  std::size_t records_ = 0;
  std::size_t lone_values_ = 0;
  /// The cell that begins every line so far, if the first of those may be a damaged row.
  std::optional<std::string> doubtful_cell_;
  std::string first_summary_;  ///< The word of the first line, if that is a summary.
  bool has_subtotal_ = false;
  bool has_title_ = false;
  std::size_t other_names_ = 0;  ///< The most that a header of another table has had.
  /// The lines above a header that has the user's names too.
  std::optional<std::size_t> lines_above_rival_;
};

}  // namespace talweg
