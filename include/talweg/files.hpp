#pragma once

#include <string>
#include <string_view>

#include "talweg/base.hpp"

namespace talweg {

/// Writes a file whole or not at all: if anything fails, an older file of that name is untouched.
/// Throws InputError.
TALWEG_API void write_file(const std::string& path, std::string_view content);

/// The content of a file of at most `most_bytes`. Throws InputError.
TALWEG_API std::string read_file(const std::string& path, std::size_t most_bytes);

}  // namespace talweg
