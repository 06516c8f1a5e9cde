#include "table/margin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/linear_algebra.hpp"
#include "support/messages.hpp"

namespace talweg {
namespace {

struct ColumnSum {
  double sum = 0;
  double smallest = kInfinity;  ///< In size, zeros aside.
  double terms = 0;             ///< That are not zero.
  double last = kNaN;           ///< Not yet in the sum.

  void add(double value) {
    if (std::isfinite(last) && last != 0) {
      sum += last;
      smallest = std::min(smallest, std::abs(last));
      terms += 1;
    }
    last = value;
  }

  void add(const ColumnSum& later) {
    add(later.last);
    sum += later.sum;
    smallest = std::min(smallest, later.smallest);
    terms += later.terms;
  }

  /// A total may have been rounded, to three digits at worst. The last of a doubling series is the
  /// sum of the others plus the smallest, so that much is a difference.
  [[nodiscard]] bool ends_in_its_sum() const {
    constexpr double kRoundedToThreeDigits = 5e-3;
    constexpr double kRoundingOfTheSum = 1e-9;
    const double allowed = std::clamp(smallest / 2, kRoundingOfTheSum * std::abs(sum),
                                      kRoundedToThreeDigits * std::abs(sum));
    return std::abs(last - sum) <= allowed;
  }
};

struct FileSums {
  std::vector<ColumnSum> columns;
  std::string place;  ///< Of the last row, if that could be a total.

  [[nodiscard]] bool ends_in_totals() const {
    constexpr double kLeastTerms = 4;  // 1, 2, 3 is no sum.
    const auto is_long = [](const ColumnSum& column) { return column.terms >= kLeastTerms; };
    return !place.empty() && std::any_of(columns.begin(), columns.end(), is_long) &&
           std::all_of(columns.begin(), columns.end(), std::mem_fn(&ColumnSum::ends_in_its_sum));
  }
};

/// For each file in turn: its number, the place of its last row, and the sums of its columns.
Message sums_of(const Table& table, std::span<const FileRows> files) {
  Message message;
  std::size_t begin = 0;
  std::vector<double> buffer;
  for (const FileRows& file : files) {
    if (file.end == begin) continue;
    message.counts.push_back(file.file);
    message.texts.push_back(file.ends_in_a_word ? table.place(file.end - 1) : "");
    for (const NumberColumn& column : table.columns) {
      if (column.holds_text || column.origin || !column.labels.empty()) continue;
      ColumnSum own;
      for (std::size_t first = begin; first < file.end; first += Store<double>::kWindow) {
        const std::span<const double> window = column.values.window(first, buffer);
        for (const double value : window.first(std::min(window.size(), file.end - first)))
          own.add(value);
      }
      message.numbers.insert(message.numbers.end(), {own.sum, own.smallest, own.terms, own.last});
    }
    begin = file.end;
  }
  return message;
}

}  // namespace

void refuse_margin_rows(const Table& table, std::span<const FileRows> files) {
  const auto suspects = std::count_if(files.begin(), files.end(),
                                      [](const FileRows& file) { return file.ends_in_a_word; });
  if (share_total(table.team, suspects) == 0) return;

  std::map<std::size_t, FileSums> all;
  for (const Message& rank : share(table.team, sums_of(table, files))) {
    const double* numbers = rank.numbers.data();
    for (std::size_t i = 0; i < rank.counts.size(); ++i) {
      FileSums& file = all[rank.counts[i]];
      file.place = rank.texts[i];
      file.columns.resize(rank.numbers.size() / rank.counts.size() / 4);
      for (ColumnSum& column : file.columns) {
        column.add({numbers[0], numbers[1], numbers[2], numbers[3]});
        numbers += 4;
      }
    }
  }
  for (const auto& [number, file] : all) {
    if (!file.ends_in_totals()) continue;
    throw InputError(
        fmt::format("{}: this row is the sum of the rows above it; if it is a total, put # before "
                    "it, and if it is data, move it higher up",
                    file.place));
  }
}

}  // namespace talweg
