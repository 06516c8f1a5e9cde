// A file is a run of blocks, and its table is the block that has the user's columns.
#pragma once

#include "table/layout.hpp"

namespace talweg {

/// The best table in the beginning of a file. If none has the key of `wanted`, it is the main block
/// of values, whose names can then be listed in a message. Nothing if the text is empty.
std::optional<Layout> find_table(std::string_view text, char line_end, const WantedNames& wanted);

}  // namespace talweg
