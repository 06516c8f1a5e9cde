#pragma once

#include <string>
#include <string_view>

#include "talweg/base.hpp"

namespace talweg {

/// Writes a file whole or not at all, and through any symbolic links. A stream is added to instead.
/// Throws InputError, also for a read-only file.
TALWEG_API void write_file(const std::string& path, std::string_view content);

/// Whether the path is "-" for standard output, a pipe, a device, a descriptor such as /dev/fd/3,
/// or the file that standard output or standard error goes to.
TALWEG_API bool is_output_stream(const std::string& path);

/// Whether both paths lead to one regular file, which need not exist yet.
TALWEG_API bool is_same_file(const std::string& first, const std::string& second);

/// The content of a file, or of standard input for "-", of at most `most_bytes`. Throws InputError.
TALWEG_API std::string read_file(const std::string& path, std::size_t most_bytes);

}  // namespace talweg
