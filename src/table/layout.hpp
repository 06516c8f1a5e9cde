// All the rules for how a file is laid out: its separator, its header, and what surrounds the data.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/record_splitter.hpp"

namespace talweg {

/// What most of a column's first cells are.
enum class Content { empty, numbers, dates, text };

struct Layout {
  char separator = ',';
  std::vector<std::string> names;
  std::vector<Content> contents;
  std::size_t lines_before_data = 0;
  bool suggests_decimal_commas = false;  ///< By some column, or by its semicolons.
  bool has_summaries_as_labels = false;  ///< "Average" in the first column is an ordinary label.
  std::vector<std::string> notes;

  /// Whether a line that begins with '#' is a row after all, as "#N/A,3" or "#12,0.5" may be.
  [[nodiscard]] bool is_row_despite_hash(Fields fields) const;
};

/// From the beginning of a file. `wanted` are names that the user has written, some of which are
/// columns: a row that holds them is the header. Throws InputError.
Layout detect_layout(std::string_view text, char line_end, std::span<const std::string> wanted,
                     const std::string& file);

/// The line without leading spaces, if it begins with '#'; otherwise empty.
std::string_view hash_line(std::string_view line);

}  // namespace talweg
