// The mean loss of a model over some rows, as the solvers see it.
#pragma once

#include "fit/compiled_model.hpp"
#include "fit/paraboloid.hpp"
#include "solve/objective.hpp"

namespace talweg {

/// From here on, the verdict spares evaluations.
inline constexpr std::size_t kExpensiveRows = 500;

/// Rows, with what is worked out once about them.
struct FitRows {
  FitRows(const CompiledModel& model, const RowSet& all, bool one_of_many = false);
  FitRows(const CompiledModel& model, RowSet&& temporary) = delete;

  const RowSet& rows;
  double magnitude;  ///< The root mean square of LossTerms::magnitude.
  /// Whether to stop at a small fraction of the standard errors, and not at the last digit.
  bool thrifty;
};

class FitObjective final : public Residuals {
 public:
  FitObjective(const CompiledModel& model, const FitRows& data, bool saddle_free = false);

  [[nodiscard]] std::size_t row_count() const override { return data_.rows.count(); }
  Vector batch_gradient(const Vector& x, std::span<const std::size_t> rows) override;
  void expect_sampling_noise() override { sampled_ = true; }
  bool sharpen(const Point& point) override;
  [[nodiscard]] double negligible_decrease(const Point& point) const override;
  bool saturates_at(const Vector& x) override;

 private:
  using Order = CompiledModel::Order;
  using Square = SumRequest::Square;

  void compute(Point& point, Need need) override;
  void compute_from_rows(Point& point, Need need);
  RowSums sum(const RowSet& rows, const Vector& x, Order order, Square square);
  RowSums sum_with_factor(const Vector& x);
  [[nodiscard]] double value_of(const RowSums& sums) const;
  [[nodiscard]] double term_size(const Point& point) const;
  [[nodiscard]] double working_epsilon() const;

  const CompiledModel& model_;
  const FitRows& data_;
  CompiledModel::Caller caller_;
  bool ill_conditioned_ = false;
  bool sharp_ = false;
  bool sampled_ = false;
  Matrix constant_factor_;  ///< Of a linear least-squares model, once known.
  std::optional<Paraboloid> paraboloid_;
};

}  // namespace talweg
