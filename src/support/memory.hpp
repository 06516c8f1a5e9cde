#pragma once

#include <cstddef>
#include <string>

namespace talweg {

/// The bytes that this process may really use: the least of the machine's available memory, its own
/// limits, and those of its control group and the groups above. Linux's files are under `root`.
std::size_t usable_memory(const std::string& root = "");

/// Throws an InputError if `what` needs more bytes than that.
void require_memory(double bytes, std::string_view what);

/// Asks that fresh memory come in huge pages, since faulting in small ones takes a tenth as long as
/// parsing the numbers that fill them.
void prefer_huge_pages(const void* begin, std::size_t bytes);

}  // namespace talweg
