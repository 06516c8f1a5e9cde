// Lines to records of fields, through libcsv where they have quotes.
#pragma once

#include <csv.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace talweg {

inline constexpr std::size_t kMostColumns = 100'000;

/// As a separator, this stands for any run of spaces and tabs.
inline constexpr char kSpaces = ' ';

using Fields = std::span<const std::string_view>;

class RecordSplitter {
 public:
  explicit RecordSplitter(char separator);
  ~RecordSplitter();
  RecordSplitter(const RecordSplitter&) = delete;
  RecordSplitter& operator=(const RecordSplitter&) = delete;

  /// Takes a line without its end, and says whether that completes a record. Fields beyond
  /// kMostColumns + 1 are dropped.
  bool feed(std::string_view line);

  /// The record just completed, without the spaces around its fields.
  [[nodiscard]] Fields fields() const { return fields_; }

  /// Whether a quoted field is open, and how many bytes its record has so far.
  [[nodiscard]] bool inside_record() const { return pending_bytes_ > 0; }
  [[nodiscard]] std::size_t pending_bytes() const { return pending_bytes_; }

  /// Forgets a record that was never completed.
  void reset();

 private:
  void split_plain(std::string_view line);
  static void on_field(void* text, std::size_t size, void* self);
  static void on_record(int terminator, void* self);

  csv_parser parser_{};
  char separator_;
  std::string line_;
  std::vector<char> text_;
  std::vector<std::string_view> fields_;
  std::vector<std::size_t> ends_;  ///< Of each field in `text_`.
  std::size_t pending_bytes_ = 0;
  bool completed_ = false;
};

}  // namespace talweg
