#include "table/rearrange.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/messages.hpp"

namespace talweg {
namespace {

constexpr std::size_t kWindow = Store<double>::kWindow;

/// Moves the window's complete rows up to the row `to`.
void close_gaps(Table& table, std::size_t first, const std::vector<bool>& gaps, std::size_t to) {
  std::vector<double> values(gaps.size());
  for (NumberColumn& column : table.columns) {
    if (column.holds_text) continue;
    column.values.read(first, values);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!gaps[i]) values[kept++] = values[i];
    }
    column.values.write(to, std::span(values).first(kept));
  }
}

/// `find_gaps(first)` marks the rows of a window. Returns those that were removed, ascending.
template <class FindGaps>
Store<std::size_t> remove_gaps(Table& table, const FindGaps& find_gaps) {
  Store<std::size_t> removed;
  removed.move_to(table.columns.front().values.file());
  for (std::size_t first = 0; first < table.row_count; first += kWindow) {
    const std::vector<bool> gaps = find_gaps(first);
    std::vector<std::size_t> rows;
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      if (gaps[i]) rows.push_back(first + i);
    }
    if (!rows.empty() || !removed.empty()) close_gaps(table, first, gaps, first - removed.size());
    removed.append(rows);
  }
  if (removed.empty()) return removed;
  table.row_count -= removed.size();
  for (NumberColumn& column : table.columns) {
    if (!column.holds_text) column.values.resize(table.row_count);
  }
  return removed;
}

std::size_t original_row(const Store<std::size_t>& removed, std::size_t row) {
  removed.for_each_window([&](std::span<const std::size_t> gaps, std::size_t /*first*/) {
    for (const std::size_t gap : gaps) row += gap <= row ? 1 : 0;
  });
  return row;
}

void keep_places(Table& table, Store<std::size_t> removed) {
  table.place = [original = std::move(table.place), removed = std::move(removed)](std::size_t row) {
    return original(original_row(removed, row));
  };
}

void count_codes(std::span<const double> codes, std::vector<std::size_t>& counts) {
  for (const double code : codes) {
    if (!std::isnan(code)) ++counts[static_cast<std::size_t>(code)];
  }
}

void drop_unused_labels(Table& table, std::size_t column) {
  const std::vector<std::size_t> counts = count_labels(table, column);
  NumberColumn& coded = table.columns[column];
  std::vector<std::string> used;
  std::vector<double> codes;
  for (std::size_t code = 0; code < counts.size(); ++code) {
    codes.push_back(static_cast<double>(used.size()));
    if (counts[code] > 0) used.push_back(coded.labels[code]);
  }
  recode(coded.values, codes);
  coded.labels = std::move(used);
}

std::vector<std::size_t> starts_of(const std::vector<std::size_t>& counts) {
  std::vector<std::size_t> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), std::size_t{0});
  return starts;
}

/// A counting sort of one window, whose labels' rows are then written where `next` says.
void distribute_window(const Table& table, std::span<const double> codes, std::size_t first,
                       std::vector<std::size_t>& next, std::vector<Store<double>>& sorted) {
  std::vector<std::size_t> counts(next.size());
  count_codes(codes, counts);
  const std::vector<std::size_t> starts = starts_of(counts);
  std::vector<double> buffer;
  std::vector<double> ordered(codes.size());
  for (std::size_t j = 0; j < sorted.size(); ++j) {
    const std::span<const double> values = table.columns[j].values.window(first, buffer);
    std::vector<std::size_t> slots = starts;
    for (std::size_t i = 0; i < values.size(); ++i)
      ordered[slots[static_cast<std::size_t>(codes[i])]++] = values[i];
    for (std::size_t label = 0; label < next.size(); ++label) {
      if (counts[label] > 0)
        sorted[j].write(next[label], std::span(ordered).subspan(starts[label], counts[label]));
    }
  }
  for (std::size_t label = 0; label < next.size(); ++label) next[label] += counts[label];
}

}  // namespace

std::vector<bool> gaps_in_window(const Table& table, std::size_t first,
                                 std::span<const std::size_t> columns) {
  std::vector<bool> gaps(std::min(kWindow, table.row_count - first));
  std::vector<double> buffer;
  for (const std::size_t j : columns) {
    const NumberColumn& column = table.columns[j];
    if (column.is_complete || column.holds_text) continue;
    const std::span<const double> values = column.values.window(first, buffer);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (std::isnan(values[i])) gaps[i] = true;
    }
  }
  return gaps;
}

std::vector<std::size_t> count_labels(const Table& table, std::size_t column) {
  std::vector<std::size_t> own(table.columns[column].labels.size());
  table.columns[column].values.for_each_window(
      [&](std::span<const double> window, std::size_t /*first*/) { count_codes(window, own); });
  std::vector<std::size_t> counts(own.size());
  for (const Message& rank : share(table.team, {.counts = own}))
    std::ranges::transform(counts, rank.counts, counts.begin(), std::plus());
  return counts;
}

void drop_rows_with_zero(Table& table, std::size_t column) {
  std::vector<double> buffer;
  keep_places(table, remove_gaps(table, [&](std::size_t first) {
                std::vector<bool> gaps;
                for (const double value : table.columns[column].values.window(first, buffer))
                  gaps.push_back(value == 0);
                return gaps;
              }));
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    if (!table.columns[j].labels.empty()) drop_unused_labels(table, j);
  }
}

SkippedRows drop_incomplete_rows(Table& table, const ColumnNeeds& needs) {
  constexpr std::size_t kPlacesShown = 5;
  const auto gaps_for_all = [&](std::size_t first) {
    std::vector<bool> gaps = gaps_in_window(table, first, needs.front());
    for (const auto& columns : std::span(needs).subspan(1)) {
      const std::vector<bool> own = gaps_in_window(table, first, columns);
      std::transform(gaps.begin(), gaps.end(), own.begin(), gaps.begin(), std::logical_and());
    }
    return gaps;
  };
  const bool is_complete = std::ranges::all_of(table.columns, &NumberColumn::is_complete);
  Store<std::size_t> removed =
      is_complete ? Store<std::size_t>() : remove_gaps(table, gaps_for_all);
  if (share_total(table.team, removed.size()) == 0) return {};
  Message mine{.counts = {removed.size()}};
  for (std::size_t i = 0; i < std::min(removed.size(), kPlacesShown); ++i)
    mine.texts.push_back(table.place(removed[i]));
  keep_places(table, std::move(removed));

  SkippedRows skipped;
  for (const Message& rank : share(table.team, std::move(mine))) {
    skipped.count += rank.counts[0];
    skipped.first_places.insert(skipped.first_places.end(), rank.texts.begin(), rank.texts.end());
  }
  skipped.first_places.resize(std::min(skipped.count, kPlacesShown));
  return skipped;
}

std::vector<std::size_t> sort_by_label(Table& table, std::size_t column) {
  const Store<double>& codes = table.columns[column].values;
  std::vector<std::size_t> counts(table.columns[column].labels.size());
  bool in_order = true;
  double last = 0;
  codes.for_each_window([&](std::span<const double> window, std::size_t /*first*/) {
    count_codes(window, counts);
    in_order = in_order && last <= window.front() && std::is_sorted(window.begin(), window.end());
    last = window.back();
  });
  if (in_order) return counts;

  std::vector<Store<double>> sorted(table.columns.size());
  for (Store<double>& store : sorted) {
    store.move_to(codes.file());
    store.resize(table.row_count);
  }
  std::vector<std::size_t> next = starts_of(counts);
  codes.for_each_window([&](std::span<const double> window, std::size_t first) {
    distribute_window(table, window, first, next, sorted);
  });
  for (std::size_t j = 0; j < sorted.size(); ++j) table.columns[j].values = std::move(sorted[j]);
  table.place = nullptr;
  return counts;
}

}  // namespace talweg
