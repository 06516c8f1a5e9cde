#include "table/dates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "table/cells.hpp"
#include "talweg/data.hpp"

// GCC 12 warns wrongly about code of this header once it is inlined here.
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <date/date.h>

namespace talweg {
namespace {

struct DateFormat {
  const char* day_first;
  const char* month_first = nullptr;  ///< Only where there are two readings.
};

// %Y also accepts a year of two digits; such a year is refused, and a later format takes it.
constexpr std::array<DateFormat, 22> kDateFormats{{
    {"%Y-%m-%d"},
    {"%Y/%m/%d"},
    {"%Y.%m.%d"},
    {"%d/%m/%Y", "%m/%d/%Y"},
    {"%d.%m.%Y", "%m.%d.%Y"},
    {"%d-%m-%Y", "%m-%d-%Y"},
    {"%d/%m/%y", "%m/%d/%y"},
    {"%d.%m.%y", "%m.%d.%y"},
    {"%d-%m-%y", "%m-%d-%y"},
    {"%d %b %Y"},
    {"%d. %b %Y"},
    {"%d-%b-%Y"},
    {"%d-%b-%y"},
    {"%d/%b/%Y"},
    {"%Y-%b-%d"},
    {"%b %d, %Y"},
    {"%b. %d, %Y"},
    {"%b %d %Y"},
    {"%a, %d %b %Y"},
    {"%a, %b %d, %Y"},
    {"%b %Y"},
    {"%Y-%m"},
}};

}  // namespace

DateParser::DateParser() { stream_.imbue(std::locale::classic()); }

std::string DateParser::rest_of(const std::string& text) {
  return stream_.eof() ? "" : text.substr(static_cast<std::size_t>(stream_.tellg()));
}

/// The seconds from midnight UTC, for text such as "13:05", "1:05:30.25 PM" or "13:05:00+01:00".
std::optional<double> DateParser::read_time(std::string text) {
  const auto read = [&](const char* format, auto& fields, std::chrono::minutes* offset = nullptr) {
    stream_.clear();
    stream_.str(text);
    date::from_stream(stream_, format, fields, static_cast<std::string*>(nullptr), offset);
    if (stream_.fail()) return false;
    text = rest_of(text);
    return true;
  };
  // The library would overflow on seconds of many digits.
  for (std::size_t colon = text.find(':'); colon != std::string::npos;
       colon = text.find(':', colon + 1)) {
    if (std::min(text.find_first_not_of("0123456789", colon + 1), text.size()) != colon + 3)
      return std::nullopt;
  }
  date::fields<std::chrono::nanoseconds> clock;
  std::replace(text.begin(), text.end(), ',', '.');
  const bool twelve_hours = text.ends_with('M') || text.ends_with('m');
  const auto formats =
      twelve_hours ? std::array{"%I:%M:%S %p", "%I:%M %p"} : std::array{"%H:%M:%S", "%H:%M"};
  if (text.find(':') == std::string::npos || !(read(formats[0], clock) || read(formats[1], clock)))
    return std::nullopt;
  if (!clock.tod.in_conventional_range()) return std::nullopt;

  std::chrono::minutes offset{0};
  text = std::string(trimmed_cell(text));
  if (!text.empty() && text != "Z" && text != "UTC" && text != "GMT") {
    date::fields<std::chrono::seconds> unused;
    // The library negates a minus sign's offset even if it has failed to read one.
    const bool signed_offset = (text[0] == '+' || text[0] == '-') && text.size() >= 3 &&
                               text.find_first_not_of("0123456789", 1) >= 3;
    if (!signed_offset ||
        !read(text.find(':') == std::string::npos ? "%z" : "%Ez", unused, &offset) || !text.empty())
      return std::nullopt;
  }
  return std::chrono::duration<double>(clock.tod.to_duration() - offset).count();
}

std::optional<double> DateParser::read_date(const std::string& text, const char* format) {
  stream_.clear();
  stream_.str(text);
  date::fields<std::chrono::seconds> fields;
  date::from_stream(stream_, format, fields);
  if (stream_.fail()) return std::nullopt;
  const bool has_day = std::string_view(format).find("%d") != std::string_view::npos;
  const date::year_month_day day =
      fields.ymd.year() / fields.ymd.month() / (has_day ? fields.ymd.day() : date::day(1));
  if (!day.ok() || day.year() < date::year(1000)) return std::nullopt;

  const double midnight = kSecondsPerDay * date::sys_days(day).time_since_epoch().count();
  const std::string rest = rest_of(text);
  if (rest.empty()) return midnight;
  const std::size_t time_begins = rest.find_first_not_of("T, ");
  if (time_begins == 0 || time_begins == std::string::npos) return std::nullopt;
  const std::optional<double> time = read_time(rest.substr(time_begins));
  return time ? std::optional(midnight + *time) : std::nullopt;
}

std::optional<Moment> DateParser::parse(std::string_view cell) {
  constexpr std::size_t kShortest = 4;
  constexpr std::size_t kLongest = 60;
  const auto digits =
      std::count_if(cell.begin(), cell.end(), [](char c) { return c >= '0' && c <= '9'; });
  if (cell.size() < kShortest || cell.size() > kLongest || digits < 3) return std::nullopt;
  const std::string text(cell);
  if (text[1] == ':' || text[2] == ':') {
    const std::optional<double> time = read_time(text);
    return time ? std::optional(Moment{*time, *time, false}) : std::nullopt;
  }
  for (std::size_t tried = 0; tried < kDateFormats.size(); ++tried) {
    const std::size_t index = (last_format_ + tried) % kDateFormats.size();
    const DateFormat& format = kDateFormats[index];
    const std::optional<double> day_first = read_date(text, format.day_first);
    const std::optional<double> month_first =
        format.month_first != nullptr ? read_date(text, format.month_first) : day_first;
    if (!day_first && !month_first) continue;
    last_format_ = index;
    constexpr double kImpossible = std::numeric_limits<double>::quiet_NaN();
    return Moment{day_first.value_or(kImpossible), month_first.value_or(kImpossible)};
  }
  return std::nullopt;
}

std::string to_string(const DateOrigin& origin, double days) {
  const double seconds = origin.seconds + kSecondsPerDay * days;
  constexpr double kFarthest = 1e12;
  if (!(std::abs(seconds) < kFarthest)) return "";
  const date::sys_time<std::chrono::milliseconds> moment{
      std::chrono::milliseconds(std::llround(1000 * seconds))};
  std::string text = date::format(std::locale::classic(), origin.has_date ? "%F %T" : "%T", moment);
  for (const std::string_view nothing : {".000", " 00:00:00"}) {
    if (text.ends_with(nothing)) text.erase(text.size() - nothing.size());
  }
  return text;
}

}  // namespace talweg
