// A block with names for its columns, and how well it would serve as the file's table.
#pragma once

#include "table/block.hpp"

namespace talweg {

struct Candidate {
  Layout layout;
  bool has_values = false;   ///< In rows that begin right under the header and its units.
  bool header_fits = false;  ///< It has a name for each cell of the rows.
  double value_share = 0;    ///< As Block::value_share.

  /// "Response,y" above "Gain,3" is a list of settings rather than a header and a row.
  [[nodiscard]] bool may_be_settings() const {
    constexpr std::size_t kNameAndValue = 2;
    return layout.names_found == 1 && layout.contents[0] == Content::text &&
           layout.least_fields <= kNameAndValue;
  }
  [[nodiscard]] bool is_sound() const {
    return layout.names_found > 0 && has_values && header_fits && !may_be_settings();
  }
  /// By all but the share of values.
  [[nodiscard]] bool has_better_names_than(const Candidate& other) const;
};

/// The names in a line that may be a header.
std::vector<std::string> header_names(Fields fields, Dialect dialect);

/// The block under this line, with the line as its header.
Candidate table_under(const Line& header, std::string_view text, Dialect dialect,
                      const WantedNames& wanted);

/// The block that begins at the offset. Its columns are c1, c2, ..., or x and y if there are two.
Candidate table_without_header(std::size_t offset, std::string_view text, Dialect dialect,
                               const WantedNames& wanted);

}  // namespace talweg
