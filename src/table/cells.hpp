// What the text of one cell can mean.
#pragma once

#include <optional>
#include <string_view>

namespace talweg {

/// Without spaces around it, the no-break space included.
std::string_view trimmed_cell(std::string_view text);

/// Empty, NA, NaN or #N/A, in any letter case.
bool is_missing(std::string_view text);

/// "Total" and the like. `wider` adds words such as "Mean", which may also be plain labels.
bool is_total_label(std::string_view text, bool wider);

/// Any word that may head a row of the statistics below a table, such as "SD".
bool is_statistic_label(std::string_view text);

struct CellNumber {
  /// What the cell shows about its column's decimal mark.
  enum class Evidence {
    none,
    point,
    comma,
    point_or_thousands,  ///< As 1.234; `value` reads it as a decimal mark.
    comma_or_thousands,
  };

  double value;
  Evidence evidence = Evidence::none;
};

/// A finite number in any usual notation, or nothing.
std::optional<CellNumber> parse_cell_number(std::string_view text);

}  // namespace talweg
