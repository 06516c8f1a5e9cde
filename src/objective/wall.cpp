#include "objective/wall.hpp"

#include <algorithm>

namespace talweg {

double WallWatch::screen(const Vector& x, double value) {
  constexpr double kOfFirstValue = 1e-2;  // A smaller jump may be noise.
  if (!std::isfinite(value)) return value;
  if (lowest_x_.size() == 0) least_jump_ = kOfFirstValue * std::abs(value);
  const double rise = value - lowest_;
  if (rise < 0) {
    lowest_ = value;
    lowest_x_ = x;
  } else if (value < wall_ && rise > std::max(least_jump_, std::abs(lowest_)) && is_wall(x, rise)) {
    wall_ = lowest_ + rise / 2;
  }
  if (value >= wall_) return kInfinity;
  return value;
}

/// A wall is right next to the lowest point, and is level on top.
bool WallWatch::is_wall(const Vector& x, double rise) {
  constexpr double kNext = 1e-4;   // Of the point's size.
  constexpr double kLevel = 1e-3;  // Of the rise.
  if (!((x - lowest_x_).norm() <= kNext * std::max(x.norm(), 1.0))) return false;
  const Vector farther = box_.project(2 * x - lowest_x_);
  const bool is_beyond = (farther - x).norm() > (x - lowest_x_).norm() / 2;
  if (is_beyond && std::abs(f_(farther) - lowest_ - rise) < kLevel * rise) return true;
  // The function is merely steep, and is not to be asked again and again.
  least_jump_ = rise / kLevel;
  return false;
}

}  // namespace talweg
