#include "verdict/rate_watch.hpp"

#include <algorithm>

namespace talweg {

void RateWatch::record(const Point& point, bool is_step) {
  if (is_step) reversals_ = last_gradient_.dot(point.gradient) < 0 ? reversals_ + 1 : 0;
  last_gradient_ = point.gradient;
  if (!(best_.value <= point.value)) best_ = point;
}

bool RateWatch::has_diverged(const Path& path, const Point& point) const {
  constexpr double kTimesTheBestFall = 10;  // Steps that only oscillate stay within this.
  const double rise = -path.drop_to(point);
  const double first_value = point.value - rise;
  return rise > kTimesTheBestFall * (first_value - best_.value) && rise > std::abs(best_.value) &&
         rise > kWellAboveNoise * point.noise;
}

bool RateWatch::was_falling(const Evaluator& evaluator, const Point& point) const {
  constexpr double kNearOverflow = 1e50;  // Its sixth power is about the largest double.
  return point.value <= best_.value && reversals_ == 0 &&
         (evaluator.met_minus_infinity() ||
          evaluator.path().largest_growth(point.x).factor > kNearOverflow);
}

Pace RateWatch::pace(const Path& path, const Point& point, double remaining,
                     std::int64_t steps) const {
  constexpr double kNearlyDone = 1e-4;  // Of the whole fall, which no plot of it would show.
  constexpr std::int64_t kZigzag = 3;   // Reversals in a row; one or two happen at any bend.
  if (remaining > 0 && remaining <= kNearlyDone * path.drop_to(point)) return Pace::good;
  const bool climbed = clearly_lower(best_, point);
  const bool zigzags = reversals_ >= std::clamp<std::int64_t>(steps, 1, kZigzag);
  return zigzags || climbed ? Pace::oscillating : Pace::too_small;
}

}  // namespace talweg
