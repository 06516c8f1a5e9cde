// The distinct local minima that a global search has met.
#pragma once

#include <vector>

#include "objective/objective.hpp"

namespace talweg {

struct Basin {
  Vector x;
  double value;
  double noise;
  std::int64_t times_reached = 1;
};

class Basins {
 public:
  /// `widths` are the sides of the region that is searched.
  Basins(Vector widths, Goal goal) : widths_(std::move(widths)), goal_(goal) {}

  /// Says whether the point lowers the record.
  bool add(const Point& point);

  /// Lowest first.
  [[nodiscard]] const std::vector<Basin>& ranked() const { return ranked_; }

  /// Whether two ends of descents belong to one minimum.
  [[nodiscard]] bool coincide(const Vector& a, const Vector& b) const;
  /// The same for ends that may be rough.
  [[nodiscard]] bool are_near(const Vector& a, const Vector& b) const;
  [[nodiscard]] bool has(const Vector& x) const;

 private:
  Vector widths_;
  Goal goal_;
  std::vector<Basin> ranked_;
};

}  // namespace talweg
