// Collects the cells of one column, and decides from all of them how they are to be read.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include "table/cells.hpp"
#include "table/dates.hpp"
#include "table/table.hpp"

namespace talweg {

/// A fault in one cell. Its reader adds the file and the column.
struct CellFault {
  std::size_t line;
  std::string problem;
};

class ColumnReader {
 public:
  enum class Kind { ignored, numbers, dates, labels };

  explicit ColumnReader(Kind kind) : kind_(kind) {}

  [[nodiscard]] Kind kind() const { return kind_; }

  /// Throws CellFault.
  void add(std::string_view text, std::size_t line);

  /// As `add`, for a finite number in C's notation whose value is known.
  void add_plain(double value, std::string_view text, std::size_t line) {
    const bool tells_nothing =
        witness(Clue::point) || std::find(text.begin(), text.end(), '.') == text.end();
    tells_nothing ? column_.owned.push_back(value) : add_number(text, line);
  }

  /// Takes over the cells of a reader whose lines were counted from `first_line`, and empties it.
  void append(ColumnReader& later, std::size_t first_line);

  void reserve(std::size_t rows);

  /// `beside_decimal_commas` says that another column has them. Throws CellFault.
  NumberColumn finish(const Files& settings, bool beside_decimal_commas);

 private:
  /// The first cell that showed something about the notation.
  struct Witness {
    std::size_t line;
    std::string text;
  };
  enum class Clue : std::uint8_t {
    none,
    point,
    comma,
    point_or_thousands,
    comma_or_thousands,
    day_first,
    month_first,
    either_order,
    date,
    time_alone
  };

  void add_number(std::string_view text, std::size_t line);
  void add_date(std::string_view text, std::size_t line);
  void note(Clue clue, std::string_view text, std::size_t line);
  [[nodiscard]] const std::optional<Witness>& witness(Clue clue) const {
    return witnesses_.at(static_cast<std::size_t>(clue));
  }
  void refuse_both(Clue a, Clue b, std::string_view what) const;
  void settle_numbers(char decimal, bool beside_decimal_commas);
  void settle_dates(DateOrder order);

  Kind kind_;
  NumberColumn column_;
  std::array<std::optional<Witness>, 10> witnesses_;
  std::vector<Clue> doubts_;         ///< For each row up to the last doubtful number.
  std::vector<double> month_first_;  ///< The other reading of each date.
  std::unique_ptr<DateParser> dates_;
  LabelCoder coder_;
};

}  // namespace talweg
