#include "solve/search/basins.hpp"

#include <algorithm>

#include "solve/short_descents.hpp"

namespace talweg {

bool Basins::coincide(const Vector& a, const Vector& b) const {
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
