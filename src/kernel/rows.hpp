#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "support/store.hpp"

namespace talweg {

/// A view of equally long columns, which are all in memory or all in a scratch file.
struct Rows {
  std::vector<const double*> columns;
  std::size_t count = 0;
  std::vector<const Store<double>*> stored;  ///< In place of `columns`.
  std::size_t first_stored = 0;              ///< Where in those the view begins.

  [[nodiscard]] bool in_memory() const { return stored.empty(); }
  [[nodiscard]] std::size_t width() const { return columns.size() + stored.size(); }

  /// Of rows in memory.
  [[nodiscard]] std::span<const double> column(std::size_t index) const {
    return {columns[index], count};
  }

  [[nodiscard]] double cell(std::size_t row, std::size_t index) const {
    return in_memory() ? columns[index][row] : (*stored[index])[first_stored + row];
  }

  [[nodiscard]] Rows slice(std::size_t first, std::size_t length) const;
};

/// Rows in memory that own their cells.
class RowSubset {
 public:
  /// The cells are one column after another.
  RowSubset(std::vector<double> cells, std::size_t width);
  /// A copy of chosen rows.
  RowSubset(const Rows& source, std::span<const std::size_t> chosen);
  RowSubset(RowSubset&&) = default;
  RowSubset& operator=(RowSubset&&) = default;

  [[nodiscard]] const Rows& rows() const { return rows_; }
  [[nodiscard]] const std::vector<double>& cells() const { return cells_; }

 private:
  std::vector<double> cells_;
  Rows rows_;
};

}  // namespace talweg
