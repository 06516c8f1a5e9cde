#include "support/scratch_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "support/diagnostics.hpp"
#include "support/text.hpp"
#include "talweg/base.hpp"

namespace talweg {

ScratchFile::ScratchFile() {
  const char* chosen = std::getenv("TMPDIR");
  folder_ = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
  std::string path = folder_ + "/talweg-XXXXXX";
  descriptor_ = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail("create", errno);
  ::unlink(path.c_str());
}

ScratchFile::~ScratchFile() { ::close(descriptor_); }

void ScratchFile::write(std::size_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const auto done = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done < 0) fail("write", errno);
    offset += done;
    bytes = bytes.subspan(done);
  }
}

void ScratchFile::read(std::size_t offset, std::span<std::byte> bytes) const {
  const auto done = ::pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (done != std::ssize(bytes)) fail("read", done < 0 ? errno : EIO);
}

void ScratchFile::fail(const char* action, int error) const {
  throw InputError(fmt::format(
      "cannot {} a temporary file in {}: {}; the data exceed the memory budget, so set TMPDIR to "
      "a folder with room for 8 bytes a value, or raise {}",
      action, printable(folder_), std::generic_category().message(error), Option::memory));
}

}  // namespace talweg
