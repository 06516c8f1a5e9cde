// What the solvers know of a function. They know nothing of formulas, tables or files.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "linalg/triplets.hpp"
#include "model/policy.hpp"
#include "talweg/result.hpp"

namespace talweg {

/// Singular values of a scaled Jacobian under this fraction of the largest are rounding error.
inline constexpr double kExactResolution = 1e-13;
inline constexpr double kEstimatedResolution = 1e-8;

/// Near a minimum, values tell points apart only to the root of epsilon (Gill, Murray and Wright,
/// 1981, section 8.2).
inline constexpr double kEightDigits = 1e-8;

/// Shares of a variable's size, for differences of a gradient.
inline constexpr double kStepForExactGradient = 1e-7;
inline constexpr double kStepForEstimatedGradient = 1e-5;

inline constexpr const char* kNoteOnDifferences =
    "the derivatives are forward and central differences, since the function gives no exact ones";

/// What an evaluation must return. Everything past `value` includes the gradient.
enum class Need { value, gradient, factor, hessian };

struct ConstraintValues {
  Vector values;
  Vector noise;     ///< A bound on the rounding error in each.
  Triplets slopes;  ///< A row for each constraint.

  /// A constraint whose value or slope is not finite.
  [[nodiscard]] std::optional<Index> first_not_finite() const;
  [[nodiscard]] bool is_finite() const { return values.size() == 0 || !first_not_finite(); }
};

struct Point {
  Vector x;
  double value = kNaN;
  double noise = 0;  ///< A bound on the rounding error in `value`.
  double terms = 0;  ///< Of a fit: the size of the terms that cancel in a residual.
  Vector gradient;
  Curvature factor;  ///< R such that R'R is the Gauss-Newton approximation of the Hessian.
  Curvature hessian;
  ConstraintValues constraints;
  /// If a method knows them: of each variable's bounds, and then of each constraint. The Lagrangian
  /// adds their products with the variables and the constraints, so a lower limit's is negative.
  Vector multipliers;

  /// A point that is not usable is a rejected step.
  [[nodiscard]] bool usable() const {
    return std::isfinite(value) && all_finite(gradient) && factor.is_finite() &&
           constraints.is_finite();
  }

  [[nodiscard]] bool has(Need need) const {
    switch (need) {
      case Need::value: return true;
      case Need::gradient: return gradient.size() > 0;
      case Need::factor: return !factor.empty();
      case Need::hessian: return !hessian.empty();
    }
    return false;
  }
};

/// `Point::noise` is an estimate, so what must not be mistaken for rounding is this much larger.
inline constexpr double kWellAboveNoise = 10;

/// The least difference between the values of two points that rounding cannot explain.
inline double resolution(const Point& a, const Point& b) { return 2 * (a.noise + b.noise); }
/// The same, for a point and any that is near it.
inline double least_measurable(const Point& point) { return resolution(point, point); }
inline bool clearly_lower(const Point& a, const Point& b) {
  return a.usable() && a.value < b.value - resolution(a, b);
}

/// One instance serves one run at a time.
class Objective {
 public:
  struct Traits {
    Index size = 0;
    bool may_have_kinks = true;
    bool has_hessian = false;  ///< Need::hessian is allowed.
    bool is_fit = false;      ///< Its start may have come from a search, and so be far out already.
    bool has_factor = false;  ///< Need::factor is allowed; true of most fits.
    bool is_sum_of_squares = false;      ///< Need::factor is allowed, though this is no fit.
    bool gradient_is_estimated = false;  ///< By differences, to about ten digits.
    bool has_rounding_bound = false;     ///< A fit of a formula, whose rounding can be bounded.
    bool quadratic = false;              ///< One Gauss-Newton step reaches the minimum.
    bool has_linear_predictor = false;   ///< Its factor changes only with the weights of the rows.
    bool expensive = false;              ///< Each evaluation is worth avoiding.
    bool saddle_free = false;            ///< It is convex, or the start is next to a known minimum.
    bool is_callable = false;            ///< A user's function of one value, which may be slow.
    double kink_width = kInfinity;    ///< Of a smoothed callable, which differences must not span.
    double tolerance = kEightDigits;  ///< Of a callable: the share of each variable to leave.
    bool is_sparse = false;           ///< Its curvature is.
    /// The last variables are this many blocks of this size, as in Curvature.
    Index block_count = 0;
    Index block_size = 0;

    [[nodiscard]] Index border_size() const { return size - block_count * block_size; }
    [[nodiscard]] bool has_few_variables() const { return size <= kFewUnknowns; }
    /// Whether its curvature can be decomposed at every step.
    [[nodiscard]] bool has_few_coupled() const {
      return !is_sparse && border_size() + block_size <= kFewUnknowns;
    }
    /// One that is estimated is dense, and takes an evaluation for each variable.
    [[nodiscard]] bool can_afford_hessian() const {
      return has_hessian ? is_sparse || has_few_coupled() : !is_sparse && has_few_variables();
    }
  };

  virtual ~Objective() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] const Work& work() const { return work_; }

  Point evaluate(Vector x, Need need) {
    work_ += {.evaluations = 1, .hessians = need == Need::hessian ? 1 : 0};
    Point point{.x = std::move(x)};
    compute(point, need);
    return point;
  }

  /// Counts passes that `evaluate` does not see.
  void count(const Work& work) { work_ += work; }

  /// Switches to slower and more precise arithmetic, if that would gain digits at this point.
  virtual bool raise_precision(const Point& /*point*/) { return false; }

  /// Switches to a costlier bound on the noise, if that is far above the estimate at this point.
  virtual bool bound_noise(const Point& /*point*/) { return false; }

  /// Whether a user's function has a jump right beside the point that is more than its noise.
  virtual bool jumps_beside(const Point& /*point*/) { return false; }

  /// The measured noise over the size of the values, or 0 if rounding is all that is known.
  [[nodiscard]] virtual double relative_noise() const { return 0; }

  /// A further decrease that is of no statistical meaning, so that no pass need be spent on it.
  [[nodiscard]] virtual double negligible_decrease(const Point& /*point*/) const { return 0; }

  /// A copy with each kink rounded over `width` times the range that it sees when x moves by
  /// `lengths`. Null if there is none.
  [[nodiscard]] virtual std::unique_ptr<Objective> smoothed(const Vector& /*x*/,
                                                            const Vector& /*lengths*/,
                                                            double /*width*/) const {
    return nullptr;
  }

  /// The objective as a function of one block's variables, with the others as in x, up to a
  /// constant term and factor. Threads may make and use different blocks together.
  [[nodiscard]] virtual std::unique_ptr<Objective> block(Index /*index*/,
                                                         const Vector& /*x*/) const {
    return nullptr;
  }

  /// A random point at which each variable has a value that is usual for others of its kind in x,
  /// if they come in kinds.
  [[nodiscard]] virtual std::optional<Vector> typical_point(const Vector& /*x*/) const {
    return std::nullopt;
  }

  /// Whether a fit's curve is mostly rounding at the point, from terms that cancel unseen by its
  /// Jacobian. It needs `has_rounding_bound`, and takes a pass.
  virtual bool hides_lost_digits(const Point& /*point*/) { return false; }

  /// Whether the arithmetic underflows or overflows at x, so that flatness there is an artefact.
  virtual bool saturates_at(const Vector& x);

 protected:
  explicit Objective(const Traits& traits) : traits_(traits) {}

  /// Fills in the point at `point.x`. It may return more than is needed.
  virtual void compute(Point& point, Need need) = 0;

 private:
  Traits traits_;
  Work work_;
};

/// An objective that is a mean of losses over rows.
class Residuals : public Objective {
 public:
  [[nodiscard]] virtual std::size_t row_count() const = 0;

  /// The gradient of the mean over some of the rows.
  virtual Vector batch_gradient(const Vector& x, std::span<const std::size_t> rows) = 0;

  /// Mini-batches at a given rate never come to rest, so negligible_decrease must allow more from
  /// now on.
  virtual void expect_sampling_noise() = 0;

 protected:
  using Objective::Objective;
};

}  // namespace talweg
