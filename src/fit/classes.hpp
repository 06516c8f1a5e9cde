#pragma once

#include <string>

#include "table/table.hpp"

namespace talweg {

/// Turns a response of two labels into 0 and 1, and returns a note that says which is which.
/// Throws an InputError if there are more.
std::string code_classes(Table& table, std::size_t column, const std::string& name);

}  // namespace talweg
