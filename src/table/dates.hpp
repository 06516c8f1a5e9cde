// Dates and times as seconds since 1970 in UTC. The machine's locale and time zone play no part.
#pragma once

#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include "talweg/data.hpp"

namespace talweg {

inline constexpr double kSecondsPerDay = 86'400;

/// The numbers of a date such as 01/02/24, whose order only its column can show.
struct DateNumbers {
  std::uint16_t first = 0;
  std::uint16_t second = 0;  ///< 0 if there is no such date.
  std::uint16_t third = 0;
  bool may_begin_with_year = false;

  /// The seconds to the beginning of that day; NaN if there is none, and 0 without numbers.
  [[nodiscard]] double midnight(DateOrder order) const;
};

struct Moment {
  enum class Form {
    date,
    short_year,        ///< A date whose year has two digits.
    month_and_number,  ///< As Jan-24, which is read as a month and a year of two digits.
    time_of_day,
    elapsed,            ///< Over 24 hours.
    elapsed_two_parts,  ///< As 45:30.
  };

  Form form = Form::date;
  double seconds = 0;  ///< To be added to the midnight of `numbers`.
  DateNumbers numbers;
};

class DateParser {
 public:
  DateParser();

  std::optional<Moment> parse(std::string_view cell);

 private:
  std::optional<Moment> read_numbers(std::string_view text);
  std::optional<Moment> read_date(const std::string& text, const char* format);
  std::optional<double> read_time_after_date(std::string_view rest);
  std::optional<Moment> read_time_alone(std::string_view text);
  std::optional<double> read_time(std::string text);
  std::string rest_of(const std::string& text);

  std::istringstream stream_;
  std::size_t last_format_ = 0;  ///< The next cell most likely has the same.
};

struct YearAndMonth {
  int year;
  unsigned month;
};

YearAndMonth calendar_month(double seconds);

}  // namespace talweg
