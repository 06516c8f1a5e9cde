// Finds a table by its rows, for files whose header is missing or lacks the user's names.
#pragma once

#include "table/candidate.hpp"

namespace talweg {

/// The largest block of values near the beginning of the text, with the line of words above it as
/// its header if there is one. Nothing if the text has only empty lines.
std::optional<Candidate> main_block(std::string_view text, Dialect dialect,
                                    const WantedNames& wanted);

}  // namespace talweg
