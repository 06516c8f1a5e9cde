#include "talweg/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

#include "support/text.hpp"

namespace talweg {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_stream(const fs::path& path, const char* mode, std::string_view content) {
  const File file(std::fopen(path.c_str(), mode));
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fflush(file.get()) != 0) {
    return last_error();
  }
  // Pipes and devices cannot be synchronised, and need not be.
  return ::fsync(::fileno(file.get())) == 0 || errno == EINVAL ? std::error_code() : last_error();
}

std::error_code replace_file(const fs::path& path, std::string_view content) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (fs::exists(old) && !fs::is_regular_file(old)) return write_stream(path, "wb", content);

  const fs::path target = fs::weakly_canonical(path, error);
  if (error) return error;
  const fs::path draft =
      target.parent_path() / fmt::format(".talweg-{:08x}", std::random_device()());
  error = write_stream(draft, "wbx", content);
  if (!error && fs::exists(old)) fs::permissions(draft, old.permissions(), error);
  if (!error) fs::rename(draft, target, error);
  std::error_code ignored;
  if (error) fs::remove(draft, ignored);
  return error;
}

}  // namespace

void write_file(const std::string& path, std::string_view content) {
  if (const std::error_code error = replace_file(path, content)) {
    throw InputError(fmt::format("cannot write {}: {}", printable(path), error.message()));
  }
}

std::string read_file(const std::string& path, std::size_t most_bytes) {
  const File file(std::fopen(path.c_str(), "rb"));
  std::string content;
  std::array<char, 1 << 16> buffer{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    content.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file.get()));
    if (content.size() > most_bytes) {
      throw InputError(
          fmt::format("{} is larger than the limit of {} MiB", printable(path), most_bytes >> 20));
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw InputError(fmt::format("cannot read {}: {}", printable(path), last_error().message()));
  }
  return content;
}

}  // namespace talweg
