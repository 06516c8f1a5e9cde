#include "table/label_tuples.hpp"

#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <unordered_map>

#include "support/linear_algebra.hpp"
#include "support/messages.hpp"
#include "support/names.hpp"

namespace talweg {
namespace {

/// Numbers tuples in order of first appearance.
class TupleCoder {
 public:
  std::size_t code(const LabelTuple& tuple) {
    // One column's own codes need no hashing.
    if (tuple.size() == 1 && tuple[0] >= by_code_.size()) by_code_.resize(2 * tuple[0] + 1);
    std::size_t& count = tuple.size() == 1 ? by_code_[tuple[0]] : by_tuple_[tuple];
    if (count == 0) {
      tuples.push_back(tuple);
      count = tuples.size();
    }
    return count - 1;
  }

  /// Of the rows of one window; NaN for a row with a gap.
  std::vector<double> code_window(const Table& table, std::span<const std::size_t> columns,
                                  std::size_t first) {
    std::vector<std::vector<double>> buffers(columns.size());
    std::vector<std::span<const double>> windows;
    for (const std::size_t j : columns)
      windows.push_back(table.columns[j].values.window(first, buffers[windows.size()]));
    std::vector<double> codes(windows.front().size(), kNaN);
    LabelTuple tuple;
    for (std::size_t row = 0; row < codes.size(); ++row) {
      tuple.clear();
      for (const std::span<const double> window : windows) {
        if (!std::isnan(window[row])) tuple.push_back(static_cast<std::size_t>(window[row]));
      }
      if (tuple.size() == columns.size()) codes[row] = static_cast<double>(code(tuple));
    }
    return codes;
  }

  std::vector<LabelTuple> tuples;

 private:
  /// These two hold one more than the number, or 0 for a tuple that is new.
  std::vector<std::size_t> by_code_;
  std::unordered_map<LabelTuple, std::size_t, boost::hash<LabelTuple>> by_tuple_;
};

}  // namespace

std::vector<LabelTuple> distinct_tuples(const Table& table, std::span<const std::size_t> columns) {
  TupleCoder own;
  for (std::size_t first = 0; first < table.row_count; first += Store<double>::kWindow)
    own.code_window(table, columns, first);
  if (table.team == nullptr) return std::move(own.tuples);

  Message mine;
  for (const LabelTuple& tuple : own.tuples)
    mine.counts.insert(mine.counts.end(), tuple.begin(), tuple.end());
  TupleCoder all;
  for (const Message& rank : share(table.team, std::move(mine))) {
    for (auto next = rank.counts.begin(); next != rank.counts.end(); next += std::ssize(columns))
      all.code({next, next + std::ssize(columns)});
  }
  return std::move(all.tuples);
}

std::size_t add_tuple_column(Table& table, std::span<const std::size_t> columns,
                             std::span<const LabelTuple> tuples) {
  TupleCoder coder;
  NumberColumn combined;
  for (const LabelTuple& tuple : tuples) {
    coder.code(tuple);
    combined.labels.push_back(joined_labels(labels_of(table, columns, tuple)));
  }
  combined.values.move_to(table.columns.front().values.file());
  for (std::size_t first = 0; first < table.row_count; first += Store<double>::kWindow)
    combined.values.append(coder.code_window(table, columns, first));
  table.columns.push_back(std::move(combined));
  return table.columns.size() - 1;
}

std::vector<std::string> labels_of(const Table& table, std::span<const std::size_t> columns,
                                   const LabelTuple& tuple) {
  std::vector<std::string> labels;
  for (const std::size_t j : columns)
    labels.push_back(table.columns[j].labels[tuple[labels.size()]]);
  return labels;
}

}  // namespace talweg
