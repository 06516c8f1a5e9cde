#include "table/table.hpp"

#include <algorithm>
#include <cmath>

#include "support/linear_algebra.hpp"
#include "support/parallel.hpp"
#include "table/dates.hpp"

namespace talweg {
namespace {

/// A sum vectorises well, and is NaN if any term is.
bool may_have_gaps(const Table& table) {
  std::vector<double> sums(table.columns.size());
  const auto add_up = [&](std::size_t j) {
    const std::span<const double> values = table.columns[j].values();
    sums[j] = Eigen::Map<const Vector>(values.data(), std::ssize(values)).sum();
  };
  parallel_for_large(sums.size(), table.row_count, add_up);
  return std::any_of(sums.begin(), sums.end(), [](double sum) { return std::isnan(sum); });
}

}  // namespace

void LabelCoder::append(std::string_view label, NumberColumn& column) {
  if (label.empty()) return column.owned.push_back(kNaN);
  auto known = codes_.find(label);
  if (known == codes_.end()) {
    known = codes_.emplace(label, column.labels.size()).first;
    column.labels.emplace_back(label);
  }
  column.owned.push_back(static_cast<double>(known->second));
}

void count_days_from_earliest(NumberColumn& column, bool has_date) {
  double earliest = kInfinity;
  for (const double seconds : column.owned) earliest = std::fmin(earliest, seconds);
  for (double& value : column.owned) value = (value - earliest) / kSecondsPerDay;
  if (std::isfinite(earliest)) column.origin = {earliest, has_date};
}

SkippedRows drop_incomplete_rows(Table& table) {
  if (!may_have_gaps(table)) return {};
  std::vector<bool> incomplete(table.row_count);
  for (const NumberColumn& column : table.columns) {
    const std::span<const double> values = column.values();
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::isnan(values[row])) incomplete[row] = true;
    }
  }
  for (NumberColumn& column : table.columns) {
    if (column.owned.empty()) column.owned.assign(column.borrowed.begin(), column.borrowed.end());
    column.borrowed = {};
    std::size_t kept = 0;
    for (std::size_t row = 0; row < column.owned.size(); ++row) {
      if (!incomplete[row]) column.owned[kept++] = column.owned[row];
    }
    column.owned.resize(kept);
  }

  constexpr std::size_t kPlacesShown = 5;
  SkippedRows skipped;
  for (std::size_t row = 0; row < table.row_count; ++row) {
    if (!incomplete[row]) continue;
    if (skipped.count++ < kPlacesShown) skipped.first_places.push_back(table.place(row));
  }
  table.row_count -= skipped.count;
  table.place = [original = std::move(table.place),
                 incomplete = std::move(incomplete)](std::size_t kept_row) {
    std::size_t row = 0;
    for (std::size_t kept = 0; incomplete[row] || kept < kept_row; ++row) {
      if (!incomplete[row]) ++kept;
    }
    return original(row);
  };
  return skipped;
}

}  // namespace talweg
