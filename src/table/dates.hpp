// Dates and times as seconds since 1970 in UTC. The machine's locale and time zone play no part.
#pragma once

#include <optional>
#include <sstream>
#include <string>
#include <string_view>

namespace talweg {

inline constexpr double kSecondsPerDay = 86'400;

/// The two readings of a date. They are equal unless it is like 01/02/2024, and one that is
/// impossible is NaN. A time of day alone counts from midnight.
struct Moment {
  double day_first;
  double month_first;
  bool has_date = true;
};

class DateParser {
 public:
  DateParser();

  std::optional<Moment> parse(std::string_view cell);

 private:
  std::optional<double> read_date(const std::string& text, const char* format);
  std::optional<double> read_time(std::string text);
  std::string rest_of(const std::string& text);

  std::istringstream stream_;
  std::size_t last_format_ = 0;  ///< The next cell most likely has the same.
};

}  // namespace talweg
