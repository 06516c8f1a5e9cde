// A file as UTF-8 text, in stretches of whole lines.
#pragma once

#include <iconv.h>
#include <zlib.h>

#include <memory>
#include <string>
#include <string_view>

namespace talweg {

inline constexpr std::size_t kLongestLine = std::size_t{16} << 20;

class TextStream {
 public:
  /// The path "-" is standard input. An empty `encoding` means UTF-8. Throws InputError.
  TextStream(const std::string& path, const std::string& encoding);

  /// Valid until the next call, and empty at the end. Throws InputError.
  std::string_view next();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// '\n', or '\r' in a file that has none of those.
  [[nodiscard]] char line_end() const { return line_end_; }
  /// The file's size in bytes, or 0 if that is not known.
  [[nodiscard]] std::size_t size_hint() const { return size_hint_; }
  /// The share of the file that has been read, or 0 if that is not known.
  [[nodiscard]] double done() const {
    return size_hint_ > 0
               ? static_cast<double>(gzoffset(file_.get())) / static_cast<double>(size_hint_)
               : 0;
  }

 private:
  struct Close {
    void operator()(gzFile file) const { gzclose(file); }
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  void read_more();
  void append_bytes(std::string& to, std::size_t count);
  void inspect_beginning();

  std::string name_;
  std::string encoding_;
  std::unique_ptr<gzFile_s, Close> file_;
  std::unique_ptr<void, Close> converter_;
  std::string undecoded_;
  std::string text_;
  std::size_t handed_out_ = 0;
  std::size_t size_hint_ = 0;
  char line_end_ = '\n';
  bool begun_ = false;
  bool ended_ = false;
};

/// Removes the first line from `text`, and returns it without its end.
inline std::string_view take_line(std::string_view& text, char line_end) {
  const std::size_t end = text.find(line_end);
  std::string_view line = text.substr(0, end);
  text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

}  // namespace talweg
