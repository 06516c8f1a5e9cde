#include "talweg/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <random>
#include <system_error>

#include "support/text.hpp"

namespace talweg {
namespace {

namespace fs = std::filesystem;

using FileStatus = struct stat;

struct CloseFile {
  void operator()(std::FILE* file) const {
    if (file != stdin) std::fclose(file);
  }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::error_code last_error() { return {errno, std::generic_category()}; }

/// A link in such a folder stands for a file that a process has open, and not for a name.
bool lists_descriptors(const fs::path& folder) {
  return folder.string().starts_with("/proc/") && folder.filename() == "fd";
}

/// Where the links lead, even if nothing is there yet.
fs::path end_of_links(const std::string& given) {
  constexpr int kMostLinks = 40;  // Linux takes more for a loop.
  std::error_code error;
  fs::path path = fs::absolute(given, error);
  for (int links = 0; links < kMostLinks; ++links) {
    const fs::path folder = fs::canonical(path.parent_path(), error);
    if (error) break;
    path = folder / path.filename();
    if (lists_descriptors(folder) || !fs::is_symlink(path, error)) break;
    path = folder / fs::read_symlink(path, error);
  }
  return path;
}

/// The descriptor of this process that the path stands for. Opening its file again would lose the
/// place in it, and replacing the file would lose all that is written to it before and after.
std::optional<int> descriptor_for(const std::string& path) {
  if (path == "-") return STDOUT_FILENO;
  const fs::path end = end_of_links(path);
  std::error_code missing;
  if (end.parent_path() == fs::canonical("/proc/self/fd", missing)) {
    const std::string name = end.filename();
    int number = 0;
    const char* last = name.data() + name.size();
    const auto parsed = std::from_chars(name.data(), last, number);
    if (parsed.ec == std::errc() && parsed.ptr == last) return number;
  }
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    FileStatus named{};
    FileStatus open{};
    if (::stat(path.c_str(), &named) == 0 && ::fstat(descriptor, &open) == 0 &&
        named.st_dev == open.st_dev && named.st_ino == open.st_ino)
      return descriptor;
  }
  return std::nullopt;
}

std::error_code write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) return last_error();
    if (written > 0) content.remove_prefix(written);
  }
  return {};
}

std::error_code add_to_stream(const std::string& path, std::string_view content) {
  if (const std::optional<int> descriptor = descriptor_for(path)) {
    // What the program has already printed comes first.
    std::cout.flush();
    return write_all(*descriptor, content);
  }
  const File file(std::fopen(path.c_str(), "ab"));
  return file ? write_all(::fileno(file.get()), content) : last_error();
}

/// Writes a draft beside the file, and then gives it the file's name. `old` may be null.
std::error_code replace_file(const fs::path& path, const FileStatus* old,
                             std::string_view content) {
  const fs::path draft = path.parent_path() / fmt::format(".talweg-{:08x}", std::random_device()());
  const File file(std::fopen(draft.c_str(), "wbx"));
  if (!file) return last_error();
  const int descriptor = ::fileno(file.get());
  const bool alike = old == nullptr || (::fchown(descriptor, old->st_uid, old->st_gid) == 0 &&
                                        ::fchmod(descriptor, old->st_mode & ALLPERMS) == 0);
  std::error_code error = alike ? write_all(descriptor, content)
                                : std::make_error_code(std::errc::operation_not_permitted);
  if (!error && ::fsync(descriptor) != 0) error = last_error();
  if (!error) fs::rename(draft, path, error);
  if (error) ::unlink(draft.c_str());
  return error;
}

/// The room is claimed first, so that a full disk leaves the old content.
std::error_code overwrite_file(const fs::path& path, const FileStatus& old,
                               std::string_view content) {
  const File file(std::fopen(path.c_str(), "r+b"));
  if (!file) return last_error();
  const int descriptor = ::fileno(file.get());
  const auto size = static_cast<off_t>(content.size());
  if (const int refusal = size > 0 ? ::posix_fallocate(descriptor, 0, size) : 0) {
    if (::ftruncate(descriptor, old.st_size) != 0) return last_error();
    return {refusal, std::generic_category()};
  }
  if (const std::error_code error = write_all(descriptor, content)) return error;
  return ::ftruncate(descriptor, size) == 0 && ::fsync(descriptor) == 0 ? std::error_code()
                                                                        : last_error();
}

std::error_code write_whole(const std::string& path, std::string_view content) {
  const fs::path target = end_of_links(path);
  FileStatus old{};
  if (::stat(path.c_str(), &old) != 0)
    return errno == ENOENT ? replace_file(target, nullptr, content) : last_error();
  if (S_ISDIR(old.st_mode)) return std::make_error_code(std::errc::is_a_directory);
  // Renaming needs no permission from the file, and root needs none at all.
  if ((old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0)
    return std::make_error_code(std::errc::permission_denied);
  if (::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) return last_error();

  // A new file would part from its hard links.
  if (old.st_nlink > 1) return overwrite_file(target, old, content);
  const std::error_code error = replace_file(target, &old, content);
  // The folder is closed to us, the file is someone else's, or it is mounted on its own.
  const bool irreplaceable =
      error == std::errc::permission_denied || error == std::errc::operation_not_permitted ||
      error == std::errc::device_or_resource_busy || error == std::errc::read_only_file_system;
  return irreplaceable ? overwrite_file(target, old, content) : error;
}

}  // namespace

bool is_output_stream(const std::string& path) {
  std::error_code missing;
  return descriptor_for(path) || fs::is_other(path, missing) ||
         lists_descriptors(end_of_links(path).parent_path());
}

bool is_same_file(const std::string& first, const std::string& second) {
  std::error_code missing;
  if (!fs::exists(first, missing)) return end_of_links(first) == end_of_links(second);
  return fs::is_regular_file(first, missing) && fs::equivalent(first, second, missing);
}

void write_file(const std::string& path, std::string_view content) {
  const std::error_code error =
      is_output_stream(path) ? add_to_stream(path, content) : write_whole(path, content);
  if (error) {
    throw InputError(fmt::format("cannot write {}: {}",
                                 path == "-" ? "to standard output" : printable(path),
                                 error.message()));
  }
}

std::string read_file(const std::string& path, std::size_t most_bytes) {
  const File file(path == "-" ? stdin : std::fopen(path.c_str(), "rb"));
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
