#include "support/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>

#include <fast_float/fast_float.h>

#include "support/diagnostics.hpp"
#include "support/text.hpp"
#include "talweg/fit.hpp"

namespace talweg {
namespace {

constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();

std::size_t available_on_machine(const std::string& root) {
  std::ifstream table(root + "/proc/meminfo");
  for (std::string word; table >> word;) {
    std::size_t kibibytes = 0;
    if (word == "MemAvailable:" && table >> kibibytes) return kibibytes << 10;
  }
  return kUnlimited;
}

/// The file holds a number of bytes or "max", or does not exist.
std::size_t limit_in(const std::string& path) {
  std::size_t bytes = 0;
  return std::ifstream(path) >> bytes ? bytes : kUnlimited;
}

/// Lines are "0::/path" in version 2 of control groups, and "7:memory:/path" in version 1.
std::size_t control_group_limit(const std::string& root) {
  std::size_t least = kUnlimited;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string mount = root + (unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory");
    const char* file = unified ? "memory.max" : "memory.limit_in_bytes";
    for (std::filesystem::path group = line.substr(line.find('/'));; group = group.parent_path()) {
      least = std::min(least, limit_in(mount + (group / file).string()));
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

}  // namespace

void require_memory(double bytes, std::string_view what) {
  constexpr double kAlwaysThere = 64e6;  // Not worth the reading of several files.
  if (bytes < kAlwaysThere) return;
  const auto usable = static_cast<double>(usable_memory());
  refuse_if(bytes > usable, "{} needs about {:.3g} GB of memory, and {:.3g} GB are free", what,
            bytes / 1e9, usable / 1e9);
}

void prefer_huge_pages(const void* begin, std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  void* aligned = const_cast<void*>(begin);
  if (std::align(kHugePage, kHugePage, aligned, bytes) != nullptr)
    ::madvise(aligned, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

std::size_t usable_memory(const std::string& root) {
  std::size_t least = std::min(available_on_machine(root), control_group_limit(root));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) == 0) least = std::min<std::size_t>(least, limit.rlim_cur);
  }
  return least;
}

std::size_t parse_size(std::string_view text) {
  double count = 0;
  const auto parsed = fast_float::from_chars(text.data(), text.data() + text.size(), count);
  std::string unit = case_folded(text.substr(parsed.ptr - text.data()));
  std::erase(unit, ' ');
  double bytes = unit.empty() || unit == "b" ? count : 0;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    count *= 1024;
    if (unit == prefix || unit == prefix + "b" || unit == prefix + "ib") bytes = count;
  }
  refuse_if(parsed.ec != std::errc() || !(bytes >= 1 && bytes < 0x1p63),
            "{} needs a size such as 256M or 4G, but has {}", Option::memory, quoted_text(text));
  return static_cast<std::size_t>(bytes);
}

}  // namespace talweg
