#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace talweg {

/// A view of equally long columns.
struct Rows {
  std::vector<const double*> columns;
  std::size_t count = 0;

  [[nodiscard]] std::span<const double> column(std::size_t index) const {
    return {columns[index], count};
  }
};

/// A copy of chosen rows.
class RowSubset {
 public:
  RowSubset(const Rows& source, std::span<const std::size_t> chosen)
      : cells_(source.columns.size() * chosen.size()) {
    rows_.count = chosen.size();
    double* next = cells_.data();
    for (const double* column : source.columns) {
      rows_.columns.push_back(next);
      for (const std::size_t row : chosen) *next++ = column[row];
    }
  }
  RowSubset(RowSubset&&) = default;
  RowSubset& operator=(RowSubset&&) = default;

  [[nodiscard]] const Rows& rows() const { return rows_; }

 private:
  std::vector<double> cells_;
  Rows rows_;
};

}  // namespace talweg
