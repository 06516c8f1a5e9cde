#include "table/long_form.hpp"

#include <algorithm>
#include <cmath>

#include "support/linear_algebra.hpp"
#include "support/messages.hpp"
#include "talweg/team.hpp"

namespace talweg {
namespace {

/// The first cell of each column that is not missing, on any rank.
std::vector<double> first_cells(const Table& table) {
  std::vector<double> own;
  for (const NumberColumn& column : table.columns) {
    const auto row = column.values.find([](double cell) { return !std::isnan(cell); });
    own.push_back(row ? column.values[*row] : kNaN);
  }
  std::vector<double> first(own.size(), kNaN);
  for (const Message& rank : share(table.team, {.numbers = own})) {
    for (std::size_t j = 0; j < first.size(); ++j) {
      if (std::isnan(first[j])) first[j] = rank.numbers[j];
    }
  }
  return first;
}

class Lengthener {
 public:
  Lengthener(const Table& table, const LongForm& form)
      : table_(table),
        form_(form),
        fillers_(first_cells(table)),
        columns_(table.columns.size() + 2),
        counts_(form.responses.size()) {
    const auto& file = table.columns.front().values.file();
    for (Store<double>& column : columns_) column.move_to(file);
    sources_.move_to(file);
  }

  void add_window(std::size_t first) {
    std::vector<std::vector<bool>> gaps;
    for (const auto& needed : form_.needs) gaps.push_back(gaps_in_window(table_, first, needed));
    std::vector<std::size_t> rows;
    std::vector<double> is_first;
    std::vector<double> numbers;
    for (std::size_t i = 0; i < gaps.front().size(); ++i) {
      for (std::size_t k = 0; k < gaps.size(); ++k) {
        if (gaps[k][i]) continue;
        is_first.push_back(rows.empty() || rows.back() != first + i ? 1 : 0);
        rows.push_back(first + i);
        numbers.push_back(static_cast<double>(form_.responses[k]));
        ++counts_[k];
      }
    }
    std::vector<double> buffer;
    std::vector<double> cells(rows.size());
    for (std::size_t j = 0; j < table_.columns.size(); ++j) {
      const std::span<const double> window = table_.columns[j].values.window(first, buffer);
      std::ranges::transform(rows, cells.begin(), [&](std::size_t row) {
        return std::isnan(window[row - first]) ? fillers_[j] : window[row - first];
      });
      columns_[j].append(cells);
    }
    columns_[fillers_.size()].append(is_first);
    columns_.back().append(numbers);
    sources_.append(rows);
  }

  void add_row(const AddedRow& row) {
    std::vector<double> cells = fillers_;
    for (const auto& [j, code] : row.labels) cells[j] = static_cast<double>(code);
    for (std::size_t j = 0; j < cells.size(); ++j) columns_[j].push_back(cells[j]);
    columns_[cells.size()].push_back(0);
    columns_.back().push_back(static_cast<double>(row.response));
  }

  std::vector<std::size_t> move_into(Table& table) {
    table.row_count = columns_.back().size();
    table.columns.resize(columns_.size());
    for (std::size_t j = 0; j < columns_.size(); ++j)
      table.columns[j].values = std::move(columns_[j]);
    table.place = [original = std::move(table.place),
                   sources = std::move(sources_)](std::size_t row) {
      return row < sources.size() ? original(sources[row]) : "a line without columns";
    };
    for (std::size_t& count : counts_) count = share_total(table.team, count);
    return counts_;
  }

 private:
  const Table& table_;
  const LongForm& form_;
  std::vector<double> fillers_;
  std::vector<Store<double>> columns_;
  Store<std::size_t> sources_;  ///< The row that each new one repeats.
  std::vector<std::size_t> counts_;
};

}  // namespace

std::vector<std::size_t> to_long_form(Table& table, const LongForm& form) {
  Lengthener lengthener(table, form);
  for (std::size_t first = 0; first < table.row_count; first += Store<double>::kWindow)
    lengthener.add_window(first);
  if (table.team == nullptr || table.team->rank() + 1 == table.team->size()) {
    for (const AddedRow& row : form.added) lengthener.add_row(row);
  }
  return lengthener.move_into(table);
}

}  // namespace talweg
