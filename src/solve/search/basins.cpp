#include "solve/search/basins.hpp"

#include <algorithm>

#include "solve/short_descents.hpp"

namespace talweg {

bool Basins::coincide(const Vector& a, const Vector& b) const {
  // Roots are found to their last digits, or to half of them if they are double.
  constexpr double kSameRoot = 1e-6;
  constexpr double kZero = 1e-12;
  if (goal_ != Goal::root) return are_near(a, b);
  return ((a - b).array().abs() <= kSameRoot * a.array().abs() + kZero * widths_.array()).all();
}

bool Basins::has(const Vector& x) const {
  return std::ranges::any_of(ranked_, [&](const Basin& known) { return coincide(known.x, x); });
}

bool Basins::are_near(const Vector& a, const Vector& b) const {
  constexpr double kSamePlace = 1e-4;  // About the root of kSmallGain.
  return ((a - b).array().abs() <= kSamePlace * widths_.array()).all();
}

bool Basins::add(const Point& point) {
  constexpr std::size_t kMostKept = 400;  // New starts are made from the best 160 at most.
  if (!point.usable()) return false;
  Basin basin{point.x, point.value, point.noise};
  const auto same = std::find_if(ranked_.begin(), ranked_.end(),
                                 [&](const Basin& known) { return coincide(known.x, point.x); });
  const bool record =
      ranked_.empty() ||
      (same != ranked_.begin() &&
       point.value < ranked_[0].value -
                         kSmallGain * (ranked_[ranked_.size() / 2].value - ranked_[0].value) -
                         2 * point.noise);
  if (same != ranked_.end()) {
    if (same->value <= basin.value) basin = *same;
    basin.times_reached = same->times_reached + 1;
    ranked_.erase(same);
  }
  const auto place = std::partition_point(ranked_.begin(), ranked_.end(), [&](const Basin& known) {
    return known.value <= basin.value;
  });
  ranked_.insert(place, std::move(basin));
  if (ranked_.size() > kMostKept) ranked_.pop_back();
  return record;
}

}  // namespace talweg
