// Tells a table's rows, sound or damaged, from the other lines of its file.
#pragma once

#include <array>

#include "table/dates.hpp"
#include "table/layout.hpp"
#include "table/summary_labels.hpp"

namespace talweg {

/// Whether the record begins with '#' and is not a row, as "#N/A,3" or "#12,0.5" may be.
bool is_comment(const Record& record, const Layout& layout);

enum class LineKind {
  row,         ///< Sound or damaged.
  other_text,  ///< An end marker, a setting, a title.
  doubtful,    ///< Either: "Gain,3" or "overnight,12" under two numbers, or a lone cell.
};

class RowPattern {
 public:
  /// `used` are the columns that are read as numbers or dates; the others may hold anything.
  RowPattern(const Layout& layout, std::span<const std::size_t> used);

  /// A separator at the end of a row makes no column.
  [[nodiscard]] bool has_right_width(Fields fields) const;

  /// "Gain,3,," is a setting as a spreadsheet saves it, or a row with a label and gaps.
  [[nodiscard]] bool may_be_padded_setting(Fields fields) const;

  /// The right width, and either values in all the columns that are read, or values and gaps
  /// wherever the table has values.
  bool is_sound_row(Fields fields);

  /// Of fields that are not all empty. `after_gap` is as in Record.
  LineKind kind_of(Fields fields, bool after_gap);

  /// One value where a row has more. As the last line of a file it is a row that was cut short.
  /// Above further text it is filler, such as the times at which a plate reader did not read.
  bool is_lone_value(Fields fields);

  /// A label such as "Mean" before the first number, or a sure one after it.
  std::optional<SummaryLabel> summary_in(Fields fields);

 private:
  bool resembles_value(Fields fields, std::size_t column);

  const Layout& layout_;
  std::vector<bool> used_;
  bool has_values_;
  /// The columns from the first to before the second. An empty one parts them from a side block.
  std::pair<std::size_t, std::size_t> own_columns_;
  DateParser dates_;
  std::array<std::string, 16> plain_labels_;  ///< A cache of recent labels that are no summaries.
};

}  // namespace talweg
