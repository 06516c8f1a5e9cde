// The barrier problem of an interior-point method, and its Newton steps. Each constraint has a
// slack s, so that the problem is
//   minimise f(x) - mu * sum(log(distance to each limit of x and of s))  where  c(x) = s.
// The equations are those of Wächter and Biegler (2006), section 2.
#pragma once

#include "linalg/kkt_system.hpp"
#include "solve/constrained/quadratic_program.hpp"

namespace talweg {

/// The unknowns of the barrier problem, or a direction in them.
struct PrimalDual {
  Vector levels;       ///< The variables, and then the slacks.
  Vector multipliers;  ///< Of c(x) = s.
  Eigen::ArrayXd low;  ///< The multipliers of the limits, which are positive.
  Eigen::ArrayXd high;
};

class Barrier {
 public:
  /// How a run begins. The numbers are shares of the units.
  struct Start {
    double mu;
    double push;  ///< How far inside its limits each level is put.
    /// A slope against the barrier of a single limit, which else would push without end. The two
    /// balance at 1/pull.
    double pull;
    bool is_centred;  ///< If not, each limit's multiplier is one unit.
  };
  static constexpr Start kCold{.mu = 0.1, .push = 1e-2, .pull = 1e-2, .is_centred = false};
  /// For a point near the minimum, which a strong barrier would only drive away.
  static constexpr Start kWarm{.mu = 1e-5, .push = 1e-5, .pull = 1, .is_centred = true};

  /// The point must be inside its bounds.
  Barrier(const Evaluator& evaluator, const Point& point, Units units, const Start& start,
          double mu);

  [[nodiscard]] const PrimalDual& now() const { return now_; }
  [[nodiscard]] const Units& units() const { return units_; }
  void set_units(Units units) { units_ = std::move(units); }
  [[nodiscard]] double mu() const { return mu_; }
  [[nodiscard]] bool has_limits() const { return limit_count_ > 0; }
  /// As Point has them.
  [[nodiscard]] Vector multipliers() const;

  /// c(x) - s
  [[nodiscard]] Vector residuals(const Point& point, const Vector& levels) const;
  [[nodiscard]] double value(const Point& point, const Vector& levels) const;
  [[nodiscard]] double slope_along(const Point& point, const PrimalDual& direction) const;
  /// The largest share of its unit by which the direction moves a variable.
  [[nodiscard]] double size_of(const PrimalDual& direction) const {
    return units_.size_of(direction.levels.head(size_));
  }

  struct Predictor {
    PrimalDual direction;  ///< Newton's, for mu = 0.
    double damping;        ///< In the units.
  };
  /// Factors the system, with the Hessian damped until the step will lead downhill.
  std::optional<Predictor> factor(const Point& point, const Triplets& hessian);
  /// Newton's direction for the present mu and these residuals.
  [[nodiscard]] PrimalDual direction(const Point& point, const Vector& residuals) const;
  /// With Mehrotra's (1992) second-order term, if that does no harm.
  [[nodiscard]] PrimalDual corrected_direction(const Point& point,
                                               const PrimalDual& predictor) const;

  /// Lowers mu if the barrier problem is nearly solved, or if `must`. Says whether it did.
  bool shrink(const Point& point, const PrimalDual& predictor, bool must);

  /// The longest steps, up to 1, that go no more than `share` of the way to any limit.
  [[nodiscard]] double longest_primal(const PrimalDual& direction, double share) const;
  [[nodiscard]] double longest_dual(const PrimalDual& direction, double share) const;
  /// The mean product of a distance and its multiplier.
  [[nodiscard]] double complementarity() const { return complementarity(now_, 0, 0); }
  /// The limits whose distances shrink faster than their multipliers (El-Bakry, Tapia and Zhang,
  /// 1994).
  [[nodiscard]] WorkingSet likely_active(const PrimalDual& predictor) const;
  /// How many limits are neither clearly active nor clearly not, by that test.
  [[nodiscard]] Index count_in_doubt(const PrimalDual& predictor) const;

  [[nodiscard]] Vector levels_after(const PrimalDual& direction, double length) const;
  /// Moves each slack to its constraint's value, if that is farther from the limits.
  void reset_slacks(const Point& point, Vector& levels) const;
  void move_to(Vector levels, const PrimalDual& direction, double primal, double dual);

 private:
  void measure_distances();
  void estimate_multipliers(const Point& point);
  [[nodiscard]] Eigen::ArrayXd metric() const;
  [[nodiscard]] Vector lagrangian_slopes(const Point& point) const;
  [[nodiscard]] double largest_residual(const Point& point) const;
  /// How far the conditions for a minimum are from holding, in the objective's unit.
  [[nodiscard]] double error(const Point& point) const;
  /// After steps of these lengths.
  [[nodiscard]] double complementarity(const PrimalDual& direction, double primal,
                                       double dual) const;
  std::optional<double> factor_convex(const Point& point, const Triplets& hessian);
  bool factor_damped(const Point& point, const Triplets& hessian, double damping);
  [[nodiscard]] PrimalDual newton_direction(const Point& point, double mu, const Vector& residuals,
                                            const PrimalDual* predictor = nullptr) const;

  Index size_;
  Index rows_;
  Units units_;
  double mu_;
  Eigen::ArrayX<bool> is_fixed_;
  Box open_;  ///< The limits that have a barrier.
  Index limit_count_ = 0;
  Eigen::ArrayXd pull_;
  PrimalDual now_;
  Eigen::ArrayXd near_low_;  ///< 1 over the distance.
  Eigen::ArrayXd near_high_;

  KktSystem system_;
  double last_damping_ = 0;   ///< That was needed.
  Eigen::ArrayXd stiffness_;  ///< The curvature of the barrier for each level.
  Eigen::ArrayX<bool> is_stiff_;
  Vector stabilization_;
};

/// The levels, at least this share of their units inside their limits.
Vector pushed_inside(Vector levels, const Box& limits, const Vector& units, double share);

}  // namespace talweg
