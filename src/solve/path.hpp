// Where a run has been. Every test of size is relative to that, so none depends on the user's
// units.
#pragma once

#include <vector>

#include "objective/objective.hpp"

namespace talweg {

/// Shares of a variable's size. A change within the first is in its last two bits.
inline constexpr double kLastBits = 4 * kEpsilon;
/// A variable this near a bound was meant to be on it: its steps were rounded some thousand times.
inline constexpr double kOnBound = 1e-12;
/// Rounding in an ill-conditioned step can move a variable this far, so it counts as no move.
inline constexpr double kNoMove = 1e-9;

/// Stands for an infinite slope against a bound. Its square is finite.
inline constexpr double kSteepest = 1e150;

struct Growth {
  Index variable;
  double factor;  ///< Its size over that of its start, or over 1 if that is 0.
};

class Path {
 public:
  /// It keeps the moves from the start to the first `kept_moves` points.
  explicit Path(Vector start, Index kept_moves = 0);

  /// The path of some consecutive variables, for a run on those alone that goes on from `point`.
  [[nodiscard]] Path part(Index first, Index count, const Point& point) const;

  /// For a run on another objective, whose variables have the sizes that this one has shown.
  [[nodiscard]] Path restarted() const;

  /// Counts each variable as having travelled at least so far. For one that starts at zero, what it
  /// does travel may be mere rounding.
  void assume_travel(const Vector& least) {
    assumed_travel_ = assumed_travel_.size() > 0 ? least.cwiseMax(assumed_travel_) : least;
  }
  /// With what is assumed, and without excursions far beyond both the start and x.
  [[nodiscard]] Vector usual_travel(const Vector& x) const;

  /// Records the start, or a step.
  void visit(const Point& point);
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  [[nodiscard]] bool has_begun() const { return !std::isnan(start_value_); }

  [[nodiscard]] const Vector& start() const { return start_; }
  /// The size of a variable's start, or 1 if that is 0.
  [[nodiscard]] double first_size(Index variable) const {
    return start_(variable) != 0 ? std::abs(start_(variable)) : 1;
  }
  /// How many times that size it has at x.
  [[nodiscard]] double growth(const Vector& x, Index variable) const {
    return std::abs(x(variable)) / first_size(variable);
  }
  /// The farthest that each variable has been from its start.
  [[nodiscard]] const Vector& travel() const { return travel_; }
  [[nodiscard]] const std::vector<Vector>& first_moves() const { return first_moves_; }

  /// How far the objective has fallen since the start.
  [[nodiscard]] double drop_to(const Point& point) const { return start_value_ - point.value; }

  /// The same from the highest point, which under constraints need not be the start.
  [[nodiscard]] double fall_to(const Point& point) const { return highest_ - point.value; }

  /// The size of each variable: its value or its travel, and zero if both are.
  [[nodiscard]] Vector lengths(const Vector& x) const {
    Vector sizes = x.cwiseAbs().cwiseMax(travel_);
    for (const auto& [variable, size] : held_at_zero_) sizes(variable) = size;
    return sizes;
  }
  /// A cautious `positive_lengths`, for a function whose curvature is not known. Neither the way
  /// from a far start nor a large offset, as of a date, says much of a variable's scale.
  [[nodiscard]] Vector scales(const Vector& x) const;
  /// As `lengths`, with 1 where nothing is known.
  [[nodiscard]] Vector positive_lengths(const Vector& x) const;

  /// Symmetric data can hold a fit's variable at a start of zero, but for rounding error, which is
  /// no guide to its size. Such a variable gets its size from the point's factor instead.
  void size_variables_held_at_zero(const Point& point);

  /// Whether every variable has moved by more than rounding error.
  [[nodiscard]] bool has_left_start(const Vector& x) const;

  [[nodiscard]] Growth largest_growth(const Vector& x) const;

 private:
  Vector start_;
  Vector travel_;
  Vector assumed_travel_;                               ///< May be empty.
  std::vector<std::pair<Index, double>> held_at_zero_;  ///< With their sizes.
  std::int64_t steps_ = 0;
  Index kept_moves_;
  std::vector<Vector> first_moves_;
  double start_value_ = kNaN;
  double highest_ = -kInfinity;
  double earlier_drop_ = 0;  ///< Of the run that this one is a part of.
};

}  // namespace talweg
