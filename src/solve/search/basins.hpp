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
  explicit Basins(Vector widths) : widths_(std::move(widths)) {}

  /// Says whether the point lowers the record.
  bool add(const Point& point);

  /// Lowest first.
  [[nodiscard]] const std::vector<Basin>& ranked() const { return ranked_; }

  /// Whether two ends of descents belong to one minimum.
  [[nodiscard]] bool coincide(const Vector& a, const Vector& b) const;

 private:
  Vector widths_;
  std::vector<Basin> ranked_;
};

}  // namespace talweg
