// Aligned tables for the terminal, and fields for CSV.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace talweg {

using TextRow = std::vector<std::string>;

/// Prints the rows indented, with their columns aligned and control characters escaped.
void print_table(std::ostream& out, const std::vector<TextRow>& rows);

/// Users' text as a CSV field that a spreadsheet shows as text and never runs as a formula.
std::string csv_text(std::string_view text);

/// The shortest digits that read back exactly; empty if the number is not finite.
std::string csv_number(double value);

}  // namespace talweg
