// A C++ or Python function of one value as an objective. Each call may take a minute.
#pragma once

#include "objective/difference_scheme.hpp"
#include "objective/objective.hpp"
#include "objective/wall.hpp"
#include "talweg/detail/callable.hpp"

namespace talweg {

class FunctionObjective final : public Residuals {
 public:
  /// What the values around a point show of a function that has no gradient of its own.
  struct Stencil {
    Vector steps;
    bool is_smooth = true;
  };

  /// `tolerance` is as in Options.
  FunctionObjective(const detail::ScalarFunction& function, const Vector& start, const Box& box,
                    std::optional<double> tolerance);
  FunctionObjective(const FunctionObjective&) = delete;

  /// Both measure the noise, the second at a wider spacing, and say whether it was misjudged.
  bool raise_precision(const Point& point) override;
  bool bound_noise(const Point& point) override;
  bool saturates_at(const Vector& x) override;
  bool jumps_beside(const Point& point) override;
  [[nodiscard]] double relative_noise() const override { return relative_noise_; }
  [[nodiscard]] std::unique_ptr<Objective> smoothed(const Vector& x, const Vector& lengths,
                                                    double width) const override;

  /// Gives the point the noise that is now known.
  void update_noise(Point& point) const;
  /// Gives the point a gradient from calibrated differences, and if asked a Hessian.
  Stencil sharpen(Point& point, Need need);
  [[nodiscard]] bool brings_gradient() const {
    return function_.gradient && !function_.is_recorded;
  }
  [[nodiscard]] bool brings_hessian() const { return static_cast<bool>(function_.hessian); }

  [[nodiscard]] std::size_t row_count() const override { return function_.rows; }
  Vector batch_gradient(const Vector& x, std::span<const std::size_t> rows) override;
  void expect_sampling_noise() override {}

 private:
  /// Where the noise was last measured.
  struct Measurement {
    Vector x;
    double value = kNaN;
  };

  void compute(Point& point, Need need) override;
  /// For the calls that an evaluation makes after its first.
  double counted_value(const Vector& x);
  Matrix hessian_from(const Point& point, const std::vector<DifferenceScheme::Parabola>& parabolas);
  [[nodiscard]] bool is_near(const Measurement& last, const Point& point) const;
  void adopt_noise(double noise, const Point& point);
  void recalibrate(const Point& point);

  const detail::ScalarFunction& function_;
  const Box& box_;
  Vector start_;
  ArrayFunction as_array_;
  DifferenceScheme differences_;
  WallWatch walls_;
  Point last_;  ///< A line search asks for a value first, and then for the gradient there.
  double first_value_ = kNaN;
  double noise_ = 0;
  double relative_noise_ = 0;
  Measurement narrow_;
  Measurement wide_;
  int repeats_ = 0;  ///< Of the wide one, near where it was last made.
};

}  // namespace talweg
