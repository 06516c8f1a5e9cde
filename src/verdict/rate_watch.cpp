#include "verdict/rate_watch.hpp"

#include <algorithm>

namespace talweg {

void RateWatch::record(const Point& point, bool is_step) {
  if (is_step) reversals_ = last_gradient_.dot(point.gradient) < 0 ? reversals_ + 1 : 0;
  last_gradient_ = point.gradient;
  if (!(best_.value <= point.value)) best_ = point;
}

bool RateWatch::has_diverged(const Path& path, const Point& point) const {
  const double rise = -path.drop_to(point);
  const double first_value = point.value - rise;
  return rise > 10 * (first_value - best_.value) && rise > std::abs(best_.value) &&
         rise > 10 * point.noise;
}

bool RateWatch::was_falling(const Evaluator& evaluator, const Point& point) const {
  return point.value <= best_.value && reversals_ == 0 &&
         (evaluator.met_minus_infinity() || evaluator.path().largest_growth(point.x).second > 1e50);
}

Pace RateWatch::pace(const Path& path, const Point& point, double remaining,
                     std::int64_t steps) const {
  if (remaining > 0 && remaining <= 1e-4 * path.drop_to(point)) return Pace::good;
  const bool climbed = clearly_lower(best_, point);
  const bool zigzags = reversals_ >= std::clamp<std::int64_t>(steps, 1, 3);
  return zigzags || climbed ? Pace::oscillating : Pace::too_small;
}

}  // namespace talweg
