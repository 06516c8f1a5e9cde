#include "verdict/softening.hpp"

#include <utility>

#include "solve/short_descents.hpp"

namespace talweg {

std::optional<Point> descend_softened(Evaluator& evaluator, const Point& point) {
  constexpr int kDecades = 14;
  constexpr int kMostSteps = 100;
  const Vector lengths = evaluator.path().positive_lengths(point.x);
  Vector x = point.x;
  Vector previous = x;
  for (int decade = 2; decade <= kDecades; ++decade) {
    const auto softened = evaluator.objective().softened(point.x, lengths, std::pow(10, -decade));
    if (!softened) return std::nullopt;
    // The minimum moves in proportion to the rounding, so the last move predicts the next.
    const Vector guess = decade > 3 ? Vector(x + (x - previous) / 10) : x;
    const Settled end =
        descend_until_settled(*softened, evaluator.box(), guess, kMostSteps, evaluator.monitor());
    evaluator.objective().count(softened->work());
    if (!end.point.usable()) break;
    previous = std::exchange(x, end.point.x);
  }
  Point end = evaluator.evaluate(x, Need::gradient);
  return clearly_lower(end, point) ? std::optional(std::move(end)) : std::nullopt;
}

}  // namespace talweg
