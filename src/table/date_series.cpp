#include "table/date_series.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "support/linear_algebra.hpp"
#include "support/messages.hpp"

namespace talweg {
namespace {

/// The steps from row to row in one direction.
struct Direction {
  double count = 0;
  double total = 0;
  double longest = 0;

  void add(const Direction& more) {
    count += more.count;
    total += more.total;
    longest = std::max(longest, more.longest);
  }
};

struct Steps {
  double first = kNaN;
  double last = kNaN;
  Direction rises;
  Direction falls;
  double period = 0;  ///< If there is one, each step goes the shorter way round.

  void add(double value) {
    if (std::isnan(value)) return;
    const double step = period > 0 ? std::remainder(value - last, period) : value - last;
    if (step > 0) rises.add({1, step, step});
    if (step < 0) falls.add({1, -step, -step});
    if (std::isnan(first)) first = value;
    last = value;
  }

  [[nodiscard]] double length() const { return rises.total + falls.total; }

  /// With the rows of all ranks.
  [[nodiscard]] Steps pooled(Team* team) const {
    Steps all{.period = period};
    for (const Message& rank :
         share(team, {.numbers = {first, last, rises.count, rises.total, rises.longest, falls.count,
                                  falls.total, falls.longest}})) {
      const std::vector<double>& own = rank.numbers;
      all.add(own[0]);
      if (!std::isnan(own[1])) all.last = own[1];
      all.rises.add({own[2], own[3], own[4]});
      all.falls.add({own[5], own[6], own[7]});
    }
    return all;
  }
};

template <class Visit>
void for_each_present(const Store<double>& seconds, const Visit& visit) {
  seconds.for_each_window([&](std::span<const double> window, std::size_t /*first*/) {
    for (const double moment : window) {
      if (!std::isnan(moment)) visit(moment);
    }
  });
}

}  // namespace

void add_midnights(Store<double>& seconds, const Store<DateNumbers>& numbers, DateOrder order) {
  std::vector<DateNumbers> buffer;
  seconds.edit_each_window([&](std::span<double> window, std::size_t first) {
    const std::span<const DateNumbers> dates = numbers.window(first, buffer);
    for (std::size_t i = 0; i < window.size(); ++i) window[i] += dates[i].midnight(order);
  });
}

double path_length(const Store<double>& seconds, const Store<DateNumbers>& numbers, DateOrder order,
                   Team* team) {
  Steps steps;
  std::vector<DateNumbers> buffer;
  seconds.for_each_window([&](std::span<const double> window, std::size_t first) {
    const std::span<const DateNumbers> dates = numbers.window(first, buffer);
    for (std::size_t i = 0; i < window.size(); ++i) steps.add(window[i] + dates[i].midnight(order));
  });
  return steps.pooled(team).length();
}

bool passes_midnight(const Store<double>& seconds, Team* team) {
  Steps own;
  for_each_present(seconds, [&](double time) { own.add(time); });
  const Steps all = own.pooled(team);
  const auto turns_at_midnight = [](const Direction& onward, const Direction& back,
                                    bool ends_behind) {
    // Shuffled times step back about as often as they step on.
    constexpr double kOrdered = 2;
    if (back.count == 0 || (back.count > 1 && onward.count < kOrdered * back.count)) return false;
    // A step back of over half a day is a shorter step on, and a lone one that is never made up for
    // is a night without readings.
    return back.longest > kSecondsPerDay / 2 ||
           (back.count == 1 && onward.count >= kOrdered && ends_behind);
  };
  if (all.rises.count >= all.falls.count &&
      turns_at_midnight(all.rises, all.falls, all.last < all.first)) {
    return true;
  }
  return all.falls.count >= all.rises.count &&
         turns_at_midnight(all.falls, all.rises, all.last > all.first);
}

bool may_jump_a_century(const Store<double>& seconds, Team* team) {
  std::set<std::size_t> own;
  for_each_present(seconds, [&](double moment) { own.insert(calendar_month(moment).year); });
  std::set<std::size_t> years;
  for (const Message& rank : share(team, {.counts = {own.begin(), own.end()}}))
    years.insert(rank.counts.begin(), rank.counts.end());
  constexpr std::size_t kCentury = 100;
  if (years.empty() || *years.rbegin() - *years.begin() >= kCentury) return false;
  const std::size_t gap_at_the_ends = *years.begin() + kCentury - *years.rbegin();
  const auto has_gap_as_wide = [&](std::size_t year, std::size_t next) {
    return next - year >= gap_at_the_ends;
  };
  return std::adjacent_find(years.begin(), years.end(), has_gap_as_wide) != years.end();
}

bool may_be_days_of_months(const Store<double>& seconds, Team* team) {
  constexpr double kDaysPerMonth = 30.4;
  Steps as_years;
  Steps as_days{.period = 12 * kDaysPerMonth};
  std::size_t impossible_days = 0;
  for_each_present(seconds, [&](double moment) {
    const auto [year, month] = calendar_month(moment);
    const int day = year % 100;
    impossible_days += day < 1 || day > 31 ? 1 : 0;
    as_years.add(moment / kSecondsPerDay);
    as_days.add(month * kDaysPerMonth + day);
  });
  // Within one year the two readings are about as long.
  constexpr double kClearlyShorter = 0.5;
  const double days = as_days.pooled(team).length();
  const double years = as_years.pooled(team).length();
  return share_total(team, impossible_days) == 0 && days < kClearlyShorter * years;
}

}  // namespace talweg
