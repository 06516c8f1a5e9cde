// How each row stands to a fit: its weighted residual, and its leverage.
#pragma once

#include "model/model.hpp"
#include "rows/row_set.hpp"
#include "talweg/fit.hpp"

namespace talweg {

/// One entry for each row. A row's deviation is that of `deviation_of`, times any sigma.
struct Influence {
  Vector response;       ///< The number of its '~' line.
  Vector fitted;         ///< As least squares sees it.
  Vector scaled_fitted;  ///< Over the deviation.
  Vector residual;       ///< Pearson's: the response less `fitted`, over the deviation.
  /// The diagonal of the hat matrix, var(fitted) / var(response). NaN without a covariance, or
  /// unless it was asked for.
  Vector leverage;

  [[nodiscard]] Influence of_rows(const std::vector<Index>& rows) const {
    return {response(rows), fitted(rows), scaled_fitted(rows), residual(rows), leverage(rows)};
  }
};

/// It is compiled once for all the groups, and threads may share it.
class InfluenceProgram {
 public:
  /// A shifted predictor has no one fitted value, and a function of residuals has no rows of data.
  static bool suits(const Model& model);

  /// The leverage takes the slopes, and a time that grows with the square of their number.
  InfluenceProgram(const Model& model, bool with_leverage);

  /// On rows that are in this process's memory. `fit` is that of their group.
  [[nodiscard]] Influence on(const Model& model, const RowSet& rows, const FitResult& fit) const;
  [[nodiscard]] std::size_t output_count() const { return program_.outputs.size(); }

 private:
  Program program_;
};

}  // namespace talweg
