// Errors in a predictor, by orthogonal distance regression (Boggs, Byrd and Schnabel, 1987).
//
// Each row has an unknown shift d, and adds (f(x + d) - y)^2 / sy^2 + d^2 / sx^2 to the sum. Before
// each pass, every row finds its best d. The pass then reads three columns in place of the data's:
//
//   x + d,    y + f' d,    sqrt(sy^2 + f'^2 sx^2),    with f' the slope at x + d.
//
// Weighted least squares on those has the same sum and the same gradient, and its J'J is that of
// the whole problem once the shifts are eliminated. Only its Hessian is not the true one.
#pragma once

#include <mutex>

#include "model/model.hpp"
#include "rows/changed_rows.hpp"

namespace talweg {

class ShiftedRows final : public ChangedRows {
 public:
  ShiftedRows(const Model& model, Rows rows);

  /// At the predictor as it was measured.
  [[nodiscard]] std::vector<double> values(const Program& program,
                                           std::span<const double> parameters) const override {
    return LocalRows(unchanged()).values(program, parameters);
  }
  /// With the three columns for these parameters.
  [[nodiscard]] Changed shifted(std::span<const double> parameters) const;

 private:
  struct Shifted {
    std::vector<double> parameters;
    Matrix columns;
  };

  [[nodiscard]] Changed changed(const Program& program,
                                std::span<const double> parameters) const override;
  [[nodiscard]] std::shared_ptr<const Shifted> shifted_at(std::span<const double> parameters) const;

  const Model& model_;
  /// For a trial of the shifts, and for the columns. The exact form serves where the fast one
  /// fails.
  std::vector<std::pair<Program, Program>> programs_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Shifted> last_;  ///< Several passes are often made at one point.
};

}  // namespace talweg
