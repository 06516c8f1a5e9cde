// The mean loss of a model over some rows, as the solvers see it.
#pragma once

#include "objective/compiled_model.hpp"
#include "objective/integration_error.hpp"
#include "objective/objective.hpp"

namespace talweg {

/// Rows, with what is worked out once about them.
struct FitRows {
  FitRows(const CompiledModel& model, const RowSet& all, const Policy& chosen);
  FitRows(const CompiledModel& model, RowSet&& temporary, const Policy& chosen) = delete;

  const RowSet& rows;
  double magnitude;  ///< The root mean square of LossTerms::magnitude.
  Policy policy;
};

/// Those of a mean loss of the model over `size` variables.
Objective::Traits fit_traits(const CompiledModel& model, const Policy& policy, Index size);

/// What keeps a descent from the last digits.
struct Blur {
  bool is_sampled = false;  ///< As in Residuals::expect_sampling_noise.
  bool may_jump = false;    ///< A descent on a user's function has stalled.
};

/// Objective::negligible_decrease for a mean loss over rows, in arithmetic with this epsilon.
double negligible_decrease_of_fit(const CompiledModel& model, const Point& point, std::size_t rows,
                                  const Policy& policy, Blur blur, double epsilon);

/// Point::noise from the point's value and terms, in arithmetic with this epsilon.
double noise_of_residuals(const Point& point, double epsilon);

/// A bound on the rounding of the residuals, from every intermediate value of the formula.
struct RoundingBound {
  double terms = 0;      ///< As in Point.
  double magnitude = 0;  ///< As in FitRows.

  /// It takes a pass.
  static RoundingBound at(const CompiledModel& model, const FitRows& data, const Vector& x);

  [[nodiscard]] bool leaves_enough_digits() const;
  /// Where no minimum can show, noise is no excuse, and this is 0.
  [[nodiscard]] double excusable_terms() const { return leaves_enough_digits() ? terms : 0; }
  /// As in Objective. The Jacobian shows `seen_terms`, such as the last bits of a timestamp.
  [[nodiscard]] bool hides_lost_digits(double seen_terms) const;
};

class FitObjective final : public Residuals {
 public:
  FitObjective(const CompiledModel& model, const FitRows& data, bool saddle_free = false);

  [[nodiscard]] std::size_t row_count() const override { return data_.rows.count(); }
  Vector batch_gradient(const Vector& x, std::span<const std::size_t> rows) override;
  void expect_sampling_noise() override { sampled_ = true; }
  bool raise_precision(const Point& point) override;
  /// As RowSet::calibrate, or IntegrationError::measure. The point needs only its value.
  bool calibrate(const Point& point) {
    return data_.rows.calibrate(as_span(point.x), /*in_trouble=*/false) ||
           integration_.measure(point, caller_.form);
  }
  bool bound_noise(const Point& point) override;
  [[nodiscard]] double negligible_decrease(const Point& point) const override;
  [[nodiscard]] double relative_noise() const override { return data_.rows.relative_noise(); }
  bool jumps_beside(const Point& point) override {
    return data_.rows.jumps_beside(as_span(point.x));
  }
  bool hides_lost_digits(const Point& point) override;
  bool saturates_at(const Vector& x) override;
  /// The relative error of its arithmetic.
  [[nodiscard]] double working_epsilon() const;

 private:
  using Order = CompiledModel::Order;
  using Square = SumRequest::Square;

  void compute(Point& point, Need need) override;
  RowSums sum(const RowSet& rows, const Vector& x, Order order, Square square);
  RowSums sum_with_factor(const Vector& x);
  [[nodiscard]] double value_of(const RowSums& sums) const {
    return model_.summed_loss(sums) / static_cast<double>(row_count());
  }
  void set_noise_of_residuals(Point& point);
  void set_noise_of_likelihood(Point& point, double term_sizes);
  [[nodiscard]] double term_size(const Point& point) const;
  double bounded_term_size(const Vector& x);

  const CompiledModel& model_;
  const FitRows& data_;
  CompiledModel::Caller caller_;
  IntegrationError integration_{model_, data_.rows};
  bool ill_conditioned_ = false;
  bool is_precise_ = false;
  bool bounds_noise_ = false;
  bool has_met_trouble_ = false;
  bool sampled_ = false;
  double bits_of_deviates_ = 0;  ///< At the last point that had a Hessian.
  Matrix constant_factor_;       ///< Of a linear least-squares model, once known.
};

}  // namespace talweg
