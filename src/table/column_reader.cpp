#include "table/column_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/linear_algebra.hpp"
#include "support/memory.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace talweg {

namespace {

struct TimeSteps {
  double first = kNaN;
  double last = kNaN;
  double longest_step = 0;
  double longest_crossing = 0;  ///< Of midnight.

  void add(double time) {
    if (std::isnan(time)) return;
    if (time > last) longest_step = std::max(longest_step, time - last);
    if (time < last) longest_crossing = std::max(longest_crossing, time + kSecondsPerDay - last);
    if (std::isnan(first)) first = time;
    last = time;
  }

  void add(const TimeSteps& later) {
    add(later.first);
    if (!std::isnan(later.last)) last = later.last;
    longest_step = std::max(longest_step, later.longest_step);
    longest_crossing = std::max(longest_crossing, later.longest_crossing);
  }
};

/// Whether times of day rise from row to row, but for steps of a usual size across midnight.
bool passes_midnight(const Store<double>& seconds, Team* team) {
  TimeSteps own;
  seconds.for_each_window([&](std::span<const double> times, std::size_t /*first*/) {
    for (const double time : times) own.add(time);
  });
  TimeSteps all;
  for (const Message& rank :
       share(team, {.numbers = {own.first, own.last, own.longest_step, own.longest_crossing}})) {
    all.add({rank.numbers[0], rank.numbers[1], rank.numbers[2], rank.numbers[3]});
  }
  return all.longest_crossing > 0 &&
         all.longest_crossing <= std::min(3 * all.longest_step, kSecondsPerDay / 3);
}

}  // namespace

void ColumnReader::note(Clue clue, std::string_view text, std::size_t line) {
  std::optional<Witness>& first = witnesses_[static_cast<std::size_t>(clue)];
  if (!first) first = {line, std::string(text)};
}

void ColumnReader::add(std::string_view text, std::size_t line) {
  if (kind_ == Kind::numbers) add_number(text, line);
  if (kind_ == Kind::dates) add_date(text, line);
  if (kind_ == Kind::labels)
    column_.values.push_back(coder_.code(is_missing(text) ? "" : text, column_.labels));
}

void ColumnReader::add_number(std::string_view text, std::size_t line) {
  const std::optional<CellNumber> number = text.empty() ? std::nullopt : parse_cell_number(text);
  if (!number) {
    met_gap_ = true;
    if (is_missing(text)) return column_.values.push_back(kNaN);
    throw CellFault{
        line,
        fmt::format("{} is not a finite number; a missing value is an empty cell, NA, NaN or #N/A",
                    quoted_text(text))};
  }
  const auto clue = static_cast<Clue>(number->evidence);
  note(clue, text, line);
  if (clue == Clue::point_or_thousands || clue == Clue::comma_or_thousands) {
    doubts_.resize(column_.values.size());
    doubts_.push_back(clue);
  }
  column_.values.push_back(number->value);
}

void ColumnReader::add_date(std::string_view text, std::size_t line) {
  if (!dates_) dates_ = std::make_unique<DateParser>();
  const std::optional<Moment> moment = is_missing(text) ? Moment{kNaN, kNaN} : dates_->parse(text);
  if (!moment)
    throw CellFault{line, fmt::format("{} is not a date or time, as the cells above it are",
                                      quoted_text(text))};
  column_.values.push_back(moment->day_first);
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
  if (kind_ == Kind::ignored) return;
  column_.values.reserve(rows);
  prefer_huge_pages(column_.values.in_memory().data(), rows * sizeof(double));
}

std::size_t ColumnReader::bytes_in_memory() const {
  return column_.values.bytes_in_memory() + doubts_.bytes_in_memory() +
         month_first_.bytes_in_memory();
}

void ColumnReader::move_to(const std::shared_ptr<ScratchFile>& file) {
  column_.values.move_to(file);
  doubts_.move_to(file);
  month_first_.move_to(file);
}

void ColumnReader::append(ColumnReader& later, std::size_t first_line) {
  for (std::size_t clue = 0; clue < witnesses_.size(); ++clue) {
    if (const auto seen = std::exchange(later.witnesses_[clue], std::nullopt))
      note(static_cast<Clue>(clue), seen->text, first_line + seen->line);
  }
  if (!later.doubts_.empty()) doubts_.resize(column_.values.size());
  if (kind_ == Kind::labels) {
    recode(later.column_.values, codes_of(std::exchange(later.column_.labels, {})));
    later.coder_ = {};
  }
  const auto take = [](auto& store, auto& from) {
    store.append(from.in_memory());
    from.resize(0);
  };
  take(column_.values, later.column_.values);
  take(doubts_, later.doubts_);
  take(month_first_, later.month_first_);
  met_gap_ |= later.met_gap_;
}

std::vector<double> ColumnReader::codes_of(std::span<const std::string> labels) {
  std::vector<double> codes;
  for (const std::string& label : labels) codes.push_back(coder_.code(label, column_.labels));
  return codes;
}

void ColumnReader::pool(Team& team, std::size_t first_line) {
  Message clues;
  for (std::size_t clue = 0; clue < witnesses_.size(); ++clue) {
    if (const auto seen = std::exchange(witnesses_[clue], std::nullopt)) {
      clues.counts.insert(clues.counts.end(), {clue, first_line + seen->line});
      clues.texts.push_back(seen->text);
    }
  }
  for (const Message& rank : share(&team, clues)) {
    for (std::size_t i = 0; i < rank.texts.size(); ++i)
      note(static_cast<Clue>(rank.counts[2 * i]), rank.texts[i], rank.counts[2 * i + 1]);
  }
  if (kind_ != Kind::labels) return;
  const std::vector<std::string> own = std::exchange(column_.labels, {});
  coder_ = {};
  for (const Message& rank : share(&team, {.texts = own})) codes_of(rank.texts);
  recode(column_.values, codes_of(own));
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
  if (!witness(thousands)) return;
  doubts_.resize(column_.values.size());
  std::vector<Clue> buffer;
  column_.values.edit_each_window([&](std::span<double> values, std::size_t first) {
    const std::span<const Clue> doubts = doubts_.window(first, buffer);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (doubts[i] == thousands) values[i] = std::round(1000 * values[i]);
    }
  });
}

void ColumnReader::settle_dates(DateOrder order, Team* team) {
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
  if (order == DateOrder::month_first) column_.values = std::move(month_first_);
  month_first_ = {};

  if (const auto& first = witness(Clue::time_alone);
      first && passes_midnight(column_.values, team)) {
    throw CellFault{first->line,
                    fmt::format("the times from {} on pass midnight, and have no dates to show the "
                                "day; add the dates, or write the times as numbers",
                                quoted_text(first->text))};
  }
  count_days_from_earliest(column_, witness(Clue::date).has_value(), team);
}

NumberColumn ColumnReader::finish(const Files& settings, bool beside_decimal_commas, Team* team) {
  if (kind_ == Kind::numbers) settle_numbers(settings.decimal, beside_decimal_commas);
  if (kind_ == Kind::dates) settle_dates(settings.date_order, team);
  column_.holds_text = kind_ == Kind::ignored;
  column_.is_complete = kind_ == Kind::numbers && !met_gap_;
  return std::move(column_);
}

}  // namespace talweg
