#include "verdict/smoothing.hpp"

#include <utility>

#include "solve/short_descents.hpp"

namespace talweg {

std::optional<Point> descend_smoothed(Evaluator& evaluator, const Point& point) {
  // The width of the rounding shrinks from a hundredth to the last digits, a decade at a time.
  constexpr int kFirstDecade = 2;
  constexpr int kLastDecade = 14;
  constexpr int kMostSteps = 100;  // Each descent starts next to its minimum.
  const Vector lengths = evaluator.path().positive_lengths(point.x);
  Vector x = point.x;
  Vector previous = x;
  for (int decade = kFirstDecade; decade <= kLastDecade; ++decade) {
    const auto smoothed = evaluator.objective().smoothed(point.x, lengths, std::pow(10, -decade));
    if (!smoothed && decade == kFirstDecade) return std::nullopt;
    if (!smoothed) {
      // The objective allows no narrower rounding. The moves that are left add up to a ninth.
      x += (x - previous) / 9;
      break;
    }
    // The minimum moves in proportion to the rounding, so the last move predicts the next.
    const Vector guess = decade > kFirstDecade + 1 ? Vector(x + (x - previous) / 10) : x;
    const Settled end =
        descend_until_settled(*smoothed, evaluator.box(), guess, kMostSteps, evaluator.monitor());
    evaluator.objective().count(smoothed->work());
    if (!end.point.usable()) break;
    previous = std::exchange(x, end.point.x);
  }
  Point end = evaluator.evaluate(x, Need::gradient);
  return clearly_lower(end, point) ? std::optional(std::move(end)) : std::nullopt;
}

}  // namespace talweg
