// A temporary file without a name, so that it is gone however the process ends.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <string>

namespace talweg {

/// Threads may share one. Each function throws an InputError that names the folder.
class ScratchFile {
 public:
  static constexpr std::size_t kPageBytes = std::size_t{1} << 20;

  /// In $TMPDIR, or else in /var/tmp, since /tmp is often held in memory.
  ScratchFile();
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  /// The offset of a page that nothing else uses. It takes no space until it is written.
  std::size_t add_page() { return pages_++ * kPageBytes; }

  void write(std::size_t offset, std::span<const std::byte> bytes);
  void read(std::size_t offset, std::span<std::byte> bytes) const;

 private:
  [[noreturn]] void fail(const char* action, int error) const;

  std::string folder_;
  int descriptor_ = -1;
  std::atomic<std::size_t> pages_ = 0;
};

}  // namespace talweg
