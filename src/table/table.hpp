// The columns that a fit uses, wherever they came from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "talweg/data.hpp"

namespace talweg {

/// Numbers that are either the caller's or our own. NaN marks a missing cell.
struct NumberColumn {
  std::span<const double> borrowed;
  std::vector<double> owned;
  std::vector<std::string> labels;   ///< Of a column read as labels; its numbers index these.
  std::optional<DateOrigin> origin;  ///< Of a column of dates.
  bool holds_text = false;  ///< Only where the request allowed it; the column is then empty.

  [[nodiscard]] std::span<const double> values() const { return owned.empty() ? borrowed : owned; }
};

struct Table {
  std::vector<NumberColumn> columns;  ///< In the order of the request.
  std::size_t row_count = 0;
  std::vector<std::string> notes;  ///< On how the data were read.
  /// Where a row came from, such as "data.csv, line 7".
  std::function<std::string(std::size_t row)> place;
};

struct ColumnRequest {
  enum class Kind {
    numbers,              ///< Text is an error.
    numbers_if_possible,  ///< A column of text or dates is left out, as `holds_text`.
    numbers_or_labels,    ///< Labels, if the column holds text.
    labels,               ///< Any text; an empty cell is missing.
  };

  std::size_t index;  ///< In the source's header.
  Kind kind = Kind::numbers;
};

/// Numbers labels in order of first appearance.
class LabelCoder {
 public:
  void append(std::string_view label, NumberColumn& column);

 private:
  std::map<std::string, std::size_t, std::less<>> codes_;
};

/// Data whose header is known and whose cells have yet to be read.
class Source {
 public:
  virtual ~Source() = default;

  /// For messages: a file's name, or "the data".
  [[nodiscard]] virtual std::string description() const = 0;
  [[nodiscard]] virtual const std::vector<std::string>& header() const = 0;

  /// May be called once. Throws an InputError that names the place of a bad cell.
  virtual Table load(std::span<const ColumnRequest> requests) = 0;

  /// If set, `load` calls it now and then with the share that has been read, or 0 if that is
  /// unknown.
  std::function<void(double)> on_progress;
};

/// `wanted` are the names that the user wrote, which help to find a file's header.
std::unique_ptr<Source> open_source(const Files& files, std::span<const std::string> wanted);
std::unique_ptr<Source> open_source(const Columns& columns, std::span<const std::string> wanted);

/// Turns the column's own seconds into days from the earliest of them.
void count_days_from_earliest(NumberColumn& column, bool has_date);

struct SkippedRows {
  std::size_t count = 0;
  std::vector<std::string> first_places;
};

/// Removes each row that has a missing cell. Borrowed columns are copied only if there is one.
SkippedRows drop_incomplete_rows(Table& table);

}  // namespace talweg
