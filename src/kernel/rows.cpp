#include "kernel/rows.hpp"

#include <utility>

namespace talweg {
namespace {

/// A read costs as much as copying thousands of bytes, so rows that are near share one.
void copy_stored(const Store<double>& column, std::size_t first,
                 std::span<const std::size_t> chosen, double* cells) {
  constexpr std::size_t kNear = 1024;
  std::vector<double> stretch;
  for (std::size_t i = 0, end = 0; i < chosen.size(); i = end) {
    for (end = i + 1; end < chosen.size(); ++end) {
      if (chosen[end] < chosen[end - 1] || chosen[end] >= chosen[i] + kNear) break;
    }
    stretch.resize(chosen[end - 1] + 1 - chosen[i]);
    column.read(first + chosen[i], stretch);
    for (std::size_t k = i; k < end; ++k) cells[k] = stretch[chosen[k] - chosen[i]];
  }
}

std::vector<double> chosen_cells(const Rows& source, std::span<const std::size_t> chosen) {
  std::vector<double> cells(source.width() * chosen.size());
  double* next = cells.data();
  for (const double* column : source.columns) {
    for (const std::size_t row : chosen) *next++ = column[row];
  }
  for (const Store<double>* column : source.stored) {
    copy_stored(*column, source.first_stored, chosen, next);
    next += chosen.size();
  }
  return cells;
}

}  // namespace

Rows Rows::slice(std::size_t first, std::size_t length) const {
  Rows part{columns, length, stored, first_stored + first};
  for (const double*& start : part.columns) start += first;
  return part;
}

RowSubset::RowSubset(std::vector<double> cells, std::size_t width) : cells_(std::move(cells)) {
  rows_.count = width == 0 ? 0 : cells_.size() / width;
  for (std::size_t j = 0; j < width; ++j) rows_.columns.push_back(cells_.data() + j * rows_.count);
}

RowSubset::RowSubset(const Rows& source, std::span<const std::size_t> chosen)
    : RowSubset(chosen_cells(source, chosen), source.width()) {
  rows_.count = chosen.size();
}

}  // namespace talweg
