// The slopes of a function during a descent, for as few calls as will serve. They are forward
// differences until the scheme is calibrated, and then central ones whose steps suit the function's
// noise and curvature.
#pragma once

#include <optional>

#include "objective/noise.hpp"

namespace talweg {

class DifferenceScheme {
 public:
  /// Through x and two points beside it along one variable, for each output.
  struct Parabola {
    double step = 0;  ///< To the first of the two; 0 if the variable cannot move.
    Eigen::ArrayXd slope;
    Eigen::ArrayXd curvature;
    bool met_edge = false;  ///< On one side, the function is not finite.

    /// Of the first output.
    [[nodiscard]] double rise_at(double move) const {
      return move * (slope(0) + curvature(0) * move / 2);
    }
  };

  DifferenceScheme(ArrayFunction f, Box box, const Vector& start);

  /// With the same steps.
  [[nodiscard]] DifferenceScheme applied_to(ArrayFunction f) const {
    DifferenceScheme other = *this;
    other.f_ = std::move(f);
    return other;
  }

  [[nodiscard]] const ArrayFunction& function() const { return f_; }
  [[nodiscard]] bool is_calibrated() const { return steps_.size() > 0; }
  /// A variable that nears zero keeps the size of its start, or 1 if that is 0 or larger.
  [[nodiscard]] Vector sizes(const Vector& x) const { return x.cwiseAbs().cwiseMax(least_sizes_); }
  /// As `sizes`, but smaller where calibration has shown a narrow feature far from zero.
  [[nodiscard]] Vector scales(const Vector& x) const;

  /// A column for each variable. `value` is f(x), which is finite.
  [[nodiscard]] Matrix slopes(const Vector& x, const Eigen::ArrayXd& value) const;

  /// Chooses the steps anew, and gives the parabolas that it ended with.
  std::vector<Parabola> calibrate(const Vector& x, const Eigen::ArrayXd& value, double noise);

 private:
  [[nodiscard]] Eigen::ArrayXd forward_slope(Vector& x, const Eigen::ArrayXd& value, Index i,
                                             double step) const;
  [[nodiscard]] Parabola parabola(Vector& x, const Eigen::ArrayXd& value, Index i,
                                  double step) const;
  /// The function's rise where variable i is moved by `step`, which is rounded to the move made.
  /// Nothing outside the box, or where the function is not finite.
  std::optional<Eigen::ArrayXd> rise_at(Vector& x, const Eigen::ArrayXd& value, Index i,
                                        double& step) const;
  /// A step grows with its variable, or it would lose its digits as that runs off.
  [[nodiscard]] Vector steps_at(const Vector& x) const;
  [[nodiscard]] double room_for(const Vector& x, Index i) const;

  ArrayFunction f_;
  Box box_;
  Vector least_sizes_;
  Vector steps_;
  Vector calibrated_sizes_;
};

}  // namespace talweg
