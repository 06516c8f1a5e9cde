// The columns $0 and $file, which say where each row is.
#pragma once

#include "table/table.hpp"

namespace talweg {

/// The source itself, unless one of the two is wanted. `paths` are its files, if it has any.
std::unique_ptr<Source> with_row_columns(std::unique_ptr<Source> source, const Wanted& wanted,
                                         std::vector<std::string> paths);

}  // namespace talweg
