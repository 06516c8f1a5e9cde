#include "table/text_stream.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include "support/text.hpp"
#include "talweg/base.hpp"

namespace talweg {
namespace {

using namespace std::string_view_literals;

/// What a file that is not UTF-8 text is, and what to do about it.
std::string_view describe_binary(std::string_view bytes) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kSignatures{{
      {"PK\3\4", "a workbook (.xlsx, .ods) or a zip archive; save the sheet as CSV, or unpack it"},
      {"\xd0\xcf\x11\xe0", "an Excel workbook (.xls); save the sheet as CSV"},
      {"PAR1\x15", "a Parquet file; export it as CSV"},
      {"\x89HDF", "an HDF5 file; export the columns as CSV"},
      {"%PDF-", "a PDF document; copy its table into a CSV file"},
      {"\xff\xfe", "UTF-16 text; add --encoding UTF-16, or save it as UTF-8"},
      {"\xfe\xff", "UTF-16 text; add --encoding UTF-16, or save it as UTF-8"},
  }};
  for (const auto& [signature, description] : kSignatures) {
    if (bytes.starts_with(signature)) return description;
  }
  if (bytes.substr(0, 4096).find('\0') == std::string_view::npos) return {};
  return "a binary file, or text that is not UTF-8; export it as CSV, or name its --encoding";
}

}  // namespace

TextStream::TextStream(const std::string& path, const std::string& encoding)
    : name_(path == "-" ? "standard input" : printable(path)),
      encoding_(printable(encoding)),
      // zlib passes a file that is not compressed through as it is.
      file_(path == "-" ? gzdopen(::dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb")) {
  if (!file_) throw InputError(fmt::format("cannot open {}: {}", name_, std::strerror(errno)));
  std::error_code unknown;
  const auto size = std::filesystem::file_size(path, unknown);
  if (!unknown) size_hint_ = size;
  if (encoding.empty()) return;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(
        fmt::format("there is no encoding {}; 'iconv --list' shows them", quoted_text(encoding)));
  }
  converter_.reset(converter);
}

void TextStream::append_bytes(std::string& to, std::size_t count) {
  const std::size_t old_size = to.size();
  to.resize(old_size + count);
  const int read = gzread(file_.get(), &to[old_size], static_cast<unsigned>(count));
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error != Z_OK) {
    throw InputError(fmt::format(
        "cannot read {}: {}", name_,
        error == Z_ERRNO ? std::strerror(errno) : "its compressed data are damaged or cut short"));
  }
  to.resize(old_size + static_cast<std::size_t>(read));
  ended_ = static_cast<std::size_t>(read) < count;
}

void TextStream::read_more() {
  // A small first helping keeps small files quick.
  const std::size_t count = begun_ ? std::size_t{2} << 20 : std::size_t{128} << 10;
  if (!converter_) return append_bytes(text_, count);

  append_bytes(undecoded_, count);
  constexpr std::size_t kMostGrowth = 4;
  char* in = undecoded_.data();
  std::size_t in_left = undecoded_.size();
  std::size_t out_left = kMostGrowth * in_left;
  text_.resize(text_.size() + out_left);
  char* out = text_.data() + text_.size() - out_left;
  const bool failed =
      iconv(converter_.get(), &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1);
  if (failed && (errno != EINVAL || ended_))
    throw InputError(fmt::format("{} is not valid {}", name_, encoding_));
  text_.resize(text_.size() - out_left);
  undecoded_.erase(0, undecoded_.size() - in_left);
}

void TextStream::inspect_beginning() {
  if (const std::string_view kind = describe_binary(text_); !kind.empty()) {
    throw InputError(fmt::format("{} is {}", name_, kind));
  }
  constexpr auto kByteOrderMark = "\xef\xbb\xbf"sv;
  while (text_.starts_with(kByteOrderMark)) text_.erase(0, kByteOrderMark.size());
  // A few line feeds may be inside quoted fields.
  const std::string_view beginning = std::string_view(text_).substr(0, 4096);
  if (std::count(beginning.begin(), beginning.end(), '\r') >
          2 * std::count(beginning.begin(), beginning.end(), '\n') &&
      beginning.find("\r\n") == std::string_view::npos && text_.find('\r') + 1 < text_.size()) {
    line_end_ = '\r';
  }
}

std::string_view TextStream::next() {
  text_.erase(0, std::exchange(handed_out_, 0));
  while (!ended_) {
    const std::size_t searched = text_.size();
    read_more();
    if (!std::exchange(begun_, true)) inspect_beginning();
    const std::size_t last = std::string_view(text_).substr(searched).rfind(line_end_);
    if (std::min(text_.find(line_end_), text_.size()) > kLongestLine) {
      throw InputError(fmt::format("{} has a line that is longer than the limit of {} MiB", name_,
                                   kLongestLine >> 20));
    }
    if (last != std::string_view::npos && !ended_) {
      handed_out_ = searched + last + 1;
      return std::string_view(text_).substr(0, handed_out_);
    }
  }
  handed_out_ = text_.size();
  return text_;
}

}  // namespace talweg
