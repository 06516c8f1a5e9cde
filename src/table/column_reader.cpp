#include "table/column_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/linear_algebra.hpp"
#include "support/text.hpp"

namespace talweg {

namespace {

/// Whether times of day rise from row to row, but for steps of a usual size across midnight.
bool passes_midnight(const std::vector<double>& seconds) {
  double longest_step = 0;
  double longest_crossing = 0;
  double last = kNaN;
  for (const double time : seconds) {
    if (std::isnan(time)) continue;
    if (time > last) longest_step = std::max(longest_step, time - last);
    if (time < last) longest_crossing = std::max(longest_crossing, time + kSecondsPerDay - last);
    last = time;
  }
  return longest_crossing > 0 && longest_crossing <= std::min(3 * longest_step, kSecondsPerDay / 3);
}

}  // namespace

void ColumnReader::note(Clue clue, std::string_view text, std::size_t line) {
  std::optional<Witness>& first = witnesses_[static_cast<std::size_t>(clue)];
  if (!first) first = {line, std::string(text)};
}

void ColumnReader::add(std::string_view text, std::size_t line) {
  if (kind_ == Kind::numbers) add_number(text, line);
  if (kind_ == Kind::dates) add_date(text, line);
  if (kind_ == Kind::labels) coder_.append(is_missing(text) ? "" : text, column_);
}

void ColumnReader::add_number(std::string_view text, std::size_t line) {
  const std::optional<CellNumber> number = text.empty() ? std::nullopt : parse_cell_number(text);
  if (!number) {
    if (is_missing(text)) return column_.owned.push_back(kNaN);
    throw CellFault{
        line,
        fmt::format("{} is not a finite number; a missing value is an empty cell, NA, NaN or #N/A",
                    quoted_text(text))};
  }
  const auto clue = static_cast<Clue>(number->evidence);
  note(clue, text, line);
  if (clue == Clue::point_or_thousands || clue == Clue::comma_or_thousands) {
    doubts_.resize(column_.owned.size());
    doubts_.push_back(clue);
  }
  column_.owned.push_back(number->value);
}

void ColumnReader::add_date(std::string_view text, std::size_t line) {
  if (!dates_) dates_ = std::make_unique<DateParser>();
  const std::optional<Moment> moment = is_missing(text) ? Moment{kNaN, kNaN} : dates_->parse(text);
  if (!moment)
    throw CellFault{line, fmt::format("{} is not a date or time, as the cells above it are",
                                      quoted_text(text))};
  column_.owned.push_back(moment->day_first);
  month_first_.push_back(moment->month_first);
  if (is_missing(text)) return;
  note(moment->has_date ? Clue::date : Clue::time_alone, text, line);
  if (std::isnan(moment->month_first)) {
    note(Clue::day_first, text, line);
  } else if (std::isnan(moment->day_first)) {
    note(Clue::month_first, text, line);
  } else if (moment->day_first != moment->month_first) {
    note(Clue::either_order, text, line);
  }
}

void ColumnReader::reserve(std::size_t rows) {
  if (kind_ != Kind::ignored) column_.owned.reserve(rows);
}

void ColumnReader::append(ColumnReader& later, std::size_t first_line) {
  for (std::size_t clue = 0; clue < witnesses_.size(); ++clue) {
    if (const auto seen = std::exchange(later.witnesses_[clue], std::nullopt))
      note(static_cast<Clue>(clue), seen->text, first_line + seen->line);
  }
  if (!later.doubts_.empty()) doubts_.resize(column_.owned.size());
  doubts_.insert(doubts_.end(), later.doubts_.begin(), later.doubts_.end());
  month_first_.insert(month_first_.end(), later.month_first_.begin(), later.month_first_.end());
  if (kind_ == Kind::labels) {
    for (const double code : later.column_.owned) {
      coder_.append(std::isnan(code) ? "" : later.column_.labels[static_cast<std::size_t>(code)],
                    column_);
    }
  } else {
    column_.owned.insert(column_.owned.end(), later.column_.owned.begin(),
                         later.column_.owned.end());
  }
  later.doubts_.clear();
  later.month_first_.clear();
  later.column_.owned.clear();
}

void ColumnReader::refuse_both(Clue a, Clue b, std::string_view what) const {
  if (!witness(a) || !witness(b)) return;
  const auto [earlier, later] = std::minmax(
      *witness(a), *witness(b), [](const Witness& x, const Witness& y) { return x.line < y.line; });
  throw CellFault{later.line, fmt::format("{} and the earlier {} {}", quoted_text(later.text),
                                          quoted_text(earlier.text), what)};
}

void ColumnReader::settle_numbers(char decimal, bool beside_decimal_commas) {
  refuse_both(Clue::point, Clue::comma, "do not have the same decimal mark");
  // The option settles doubt; what a column proves stands.
  if (witness(Clue::point)) decimal = '.';
  if (witness(Clue::comma)) decimal = ',';
  const auto& doubtful = witness(beside_decimal_commas && !witness(Clue::comma_or_thousands)
                                     ? Clue::point_or_thousands
                                     : Clue::comma_or_thousands);
  if (decimal == 0 && doubtful) {
    throw CellFault{
        doubtful->line,
        fmt::format(
            "in {} the mark may be a decimal mark or a thousands separator, and no value in the "
            "column shows which; name the decimal mark with --decimal comma or --decimal point",
            quoted_text(doubtful->text))};
  }
  const Clue thousands = decimal == ',' ? Clue::point_or_thousands : Clue::comma_or_thousands;
  for (std::size_t row = 0; witness(thousands) && row < doubts_.size(); ++row) {
    if (doubts_[row] == thousands) column_.owned[row] = std::round(1000 * column_.owned[row]);
  }
}

void ColumnReader::settle_dates(DateOrder order) {
  refuse_both(Clue::day_first, Clue::month_first,
              "do not have the day and the month in the same order");
  refuse_both(Clue::date, Clue::time_alone, "are a date and a time of day alone");
  if (witness(Clue::day_first)) order = DateOrder::day_first;
  if (witness(Clue::month_first)) order = DateOrder::month_first;
  if (const auto& doubtful = witness(Clue::either_order); doubtful && order == DateOrder::unknown) {
    throw CellFault{
        doubtful->line,
        fmt::format(
            "in {} the day or the month may be first, and no date in the column shows which; "
            "add --date-order dmy or --date-order mdy",
            quoted_text(doubtful->text))};
  }
  if (order == DateOrder::month_first)
    std::copy(month_first_.begin(), month_first_.end(), column_.owned.begin());

  if (const auto& first = witness(Clue::time_alone); first && passes_midnight(column_.owned)) {
    throw CellFault{first->line,
                    fmt::format("the times from {} on pass midnight, and have no dates to show the "
                                "day; add the dates, or write the times as numbers",
                                quoted_text(first->text))};
  }
  count_days_from_earliest(column_, witness(Clue::date).has_value());
}

NumberColumn ColumnReader::finish(const Files& settings, bool beside_decimal_commas) {
  if (kind_ == Kind::numbers) settle_numbers(settings.decimal, beside_decimal_commas);
  if (kind_ == Kind::dates) settle_dates(settings.date_order);
  column_.holds_text = kind_ == Kind::ignored;
  return std::move(column_);
}

}  // namespace talweg
