// Text to records of fields, as in RFC 4180, but with quotes that people have typed left as text.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace talweg {

inline constexpr std::size_t kMostColumns = 100'000;

/// As a separator, this stands for any run of spaces and tabs.
inline constexpr char kSpaces = ' ';

struct Dialect {
  char separator = ',';
  char line_end = '\n';
};

using Fields = std::span<const std::string_view>;

/// One line, or several if a quoted field has line breaks.
struct Record {
  std::string_view text;  ///< Without its last line end.
  Fields fields;          ///< Without spaces around them, and no more than kMostColumns + 1.
  std::size_t lines = 1;
  bool begins_with_hash = false;

  [[nodiscard]] bool is_empty() const;
};

class RecordSplitter {
 public:
  explicit RecordSplitter(Dialect dialect) : dialect_(dialect) {}

  /// Removes the first record from `text`, which is whole lines. Its fields last until the next
  /// call. If a quote is still open at the end of the text and `more_follows`, nothing is taken.
  std::optional<Record> take(std::string_view& text, bool more_follows = false);

 private:
  enum class Cell { number, missing, text };

  struct Split {
    std::size_t length = 0;         ///< Up to the line end that closes the record.
    bool has_open_quote = false;    ///< It was taken as an ordinary character.
    bool has_stray_closer = false;  ///< Text follows a quote that closes on a later line.
  };

  /// Fills `fields_` from the first record of the text.
  Split split(std::string_view text);
  [[nodiscard]] std::size_t skip_blanks(std::string_view line, std::size_t from) const;
  [[nodiscard]] std::size_t field_end(std::string_view line, std::size_t from) const;
  std::string_view unquoted(std::string_view inside, std::string_view after);
  static bool are_alike(const std::vector<Cell>& row, const std::vector<Cell>& other);
  std::vector<Cell> cells_of(std::string_view text);
  bool joins_separate_lines(std::string_view record);

  Dialect dialect_;
  std::vector<std::string_view> fields_;
  std::deque<std::string> rewritten_;  ///< Fields that are not a plain piece of the text.
};

}  // namespace talweg
