// The lines below a table. They are left out, provided that the table does not go on among them.
#pragma once

#include "table/row_pattern.hpp"

namespace talweg {

/// A fault in a row, and the place of its column in the header if it has one.
struct RowFault {
  std::size_t line;
  std::optional<std::size_t> column;
  std::string problem;
};

class Footer {
 public:
  /// `if_inside` is what is wrong with the footer's first line, should more rows follow it.
  Footer(const Layout& layout, const WantedNames& wanted, RowFault if_inside)
      : layout_(layout), wanted_(wanted), if_inside_(std::move(if_inside)) {}

  /// Takes each of its records in turn. Throws RowFault.
  void check(const Record& record, std::size_t line, bool after_gap, RowPattern& pattern);

  /// At the end of the file. Throws RowFault.
  void finish() const;

  /// From now on lines are counted from this many further down.
  void restart_lines_after(std::size_t lines);

 private:
  void check_words(const Record& record, std::size_t line, bool stands_apart);

  const Layout& layout_;
  const WantedNames& wanted_;
  RowFault if_inside_;
  std::size_t records_ = 0;
  bool may_be_cut_row_ = false;
  std::size_t other_names_ = 0;              ///< The most that a header of another table has had.
  std::optional<std::size_t> rival_header_;  ///< The line of one that has the user's names too.
};

}  // namespace talweg
