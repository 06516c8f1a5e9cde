// zlib's gzread would be shorter, but it ignores whatever follows the last member.
#include "table/byte_stream.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <new>

#include "support/text.hpp"
#include "talweg/base.hpp"

namespace talweg {
namespace {

constexpr std::string_view kGzipSignature = "\x1f\x8b";

}  // namespace

ByteStream::ByteStream(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)),
      file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb")) {
  if (!file_) throw InputError(fmt::format("cannot open {}: {}", name_, std::strerror(errno)));
  std::error_code unknown;
  const auto size = std::filesystem::file_size(path, unknown);
  if (!unknown) size_ = size;
  fill_buffer();
  compressed_ = unread_.starts_with(kGzipSignature);
  constexpr int kGzipFormat = 16 + MAX_WBITS;
  if (compressed_ && inflateInit2(&inflater_, kGzipFormat) != Z_OK) throw std::bad_alloc();
}

ByteStream::~ByteStream() {
  if (compressed_) inflateEnd(&inflater_);
}

void ByteStream::fail(std::string_view reason) const {
  throw InputError(fmt::format("cannot read {}: {}", name_, reason));
}

std::size_t ByteStream::read_stored(char* to, std::size_t count) {
  const std::size_t read = std::fread(to, 1, count, file_.get());
  if (std::ferror(file_.get()) != 0) fail(std::strerror(errno));
  offset_ += read;
  return read;
}

bool ByteStream::fill_buffer() {
  constexpr std::size_t kBytes = std::size_t{16} << 10;
  buffer_.resize(kBytes);
  unread_ = {buffer_.data(), read_stored(buffer_.data(), kBytes)};
  return !unread_.empty();
}

std::size_t ByteStream::read_plain(char* to, std::size_t count) {
  const std::size_t buffered = unread_.copy(to, count);
  unread_.remove_prefix(buffered);
  return buffered + read_stored(to + buffered, count - buffered);
}

std::size_t ByteStream::read_compressed(char* to, std::size_t count) {
  constexpr std::string_view kDamaged = "its gzip data are damaged or cut short";
  inflater_.next_out = reinterpret_cast<Bytef*>(to);
  inflater_.avail_out = static_cast<uInt>(count);
  while (inflater_.avail_out > 0) {
    const bool at_end = unread_.empty() && !fill_buffer();
    if (between_members_) {
      if (at_end) break;
      // Zeros are padding, which gzip allows too.
      unread_.remove_prefix(std::min(unread_.find_first_not_of('\0'), unread_.size()));
      if (unread_.empty()) continue;
      if (unread_[0] != kGzipSignature[0])
        fail("something that is not compressed follows its gzip data; 'zcat -f' unpacks both");
      inflateReset(&inflater_);
    }
    inflater_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(unread_.data()));
    inflater_.avail_in = static_cast<uInt>(unread_.size());
    const int outcome = inflate(&inflater_, Z_NO_FLUSH);
    if (outcome != Z_OK && outcome != Z_STREAM_END) fail(kDamaged);
    unread_.remove_prefix(unread_.size() - inflater_.avail_in);
    between_members_ = outcome == Z_STREAM_END;
  }
  return count - inflater_.avail_out;
}

std::size_t ByteStream::append_to(std::string& text, std::size_t count) {
  const std::size_t old_size = text.size();
  text.resize(old_size + count);
  char* const to = text.data() + old_size;
  const std::size_t read = compressed_ ? read_compressed(to, count) : read_plain(to, count);
  text.resize(old_size + read);
  return read;
}

void ByteStream::seek(std::size_t offset) {
  if (std::fseek(file_.get(), static_cast<long>(offset), SEEK_SET) != 0) fail(std::strerror(errno));
  offset_ = offset;
  unread_ = {};
}

}  // namespace talweg
