#include "verdict/valley.hpp"

#include <algorithm>
#include <utility>

#include "verdict/watchdog.hpp"

namespace talweg {
namespace {

using Kind = Verdict::Kind;

/// A short stride changes a variable by this share, over which the tangent still leads near the
/// floor.
constexpr double kShortStride = 0.2;

/// Far out, rounding can hide the floor, and then every stride seems to rise. It counts only if the
/// way back down to `point` can be found, to within a tenth of the rise.
bool is_true_rise(Evaluator& evaluator, const Point& point, const Point& there, Index variable) {
  const Point back = floor_at(evaluator, there.x, variable, point.x(variable)).point;
  return !clearly_lower(point, back) || back.value - point.value < (there.value - point.value) / 10;
}

/// Goes on inward from the floor point `inner`. A valley that stays level is one of equal minima.
bool rises_inward(Evaluator& evaluator, const Point& point, Point inner, Index variable) {
  constexpr int kMostStrides = 12;  // They shrink the variable about fifteen times.
  Point last = point;
  for (int i = 0; i < kMostStrides && inner.usable(); ++i) {
    if (clearly_lower(point, inner)) return true;
    const Vector ahead = inner.x + (1 - kShortStride) * (inner.x - last.x);
    last = std::exchange(inner, floor_at(evaluator, ahead, variable, ahead(variable)).point);
  }
  return false;
}

bool has_run_far(const Evaluator& evaluator, const Point& point, Index variable) {
  constexpr double kFar = 10;  // A start is usually of the right order of magnitude.
  return evaluator.path().growth(point.x, variable) > kFar;
}

/// For a floor that is level outward and rises on the way back. A curve of true roots may do so
/// too, if it ends on an asymptote.
Verdict asymptote_unless_root(Evaluator& evaluator, const Point& point, Index variable) {
  const bool is_root =
      !farthest_run_off(evaluator.path(), point.x) && is_regular_root(evaluator, point.x);
  return {is_root ? Kind::not_unique : Kind::levels_off, variable};
}

/// Follows a level floor while the variable's size goes from `first` to `last`. There is a verdict
/// only if the floor falls, or rises by degrees.
std::optional<Verdict> follow_level_floor(Evaluator& evaluator, const Point& point, Index variable,
                                          double first, double last) {
  // As a factor. Two strides cover three decades, and the last floor still leads to the next.
  constexpr double kStride = 30;
  Point level = point;
  for (double size = first;; size = std::clamp(last, size / kStride, size * kStride)) {
    Settled floor = floor_at(evaluator, level.x, variable, std::copysign(size, point.x(variable)));
    if (clearly_lower(floor.point, point)) return Verdict{.lower = std::move(floor.point)};
    if (!floor.at_rest) return std::nullopt;
    if (clearly_lower(point, floor.point)) {
      if (valley_ends(evaluator, point, level, floor.point, variable)) return std::nullopt;
      return asymptote_unless_root(evaluator, point, variable);
    }
    if (size == last) return std::nullopt;
    level = std::move(floor.point);
  }
}

/// Whether the arithmetic underflows or overflows at x, and the valley may be the cause. It is not
/// if that ceases with the other variables at their starts, and persists with its own at zero.
bool may_be_saturated(Evaluator& evaluator, const Vector& x, const Vector& tangent) {
  constexpr double kLeastMove = 1e-3;  // Of the largest. Less may be the tangent's error.
  Objective& objective = evaluator.objective();
  if (!objective.saturates_at(x)) return false;
  const Path& path = evaluator.path();
  const Eigen::ArrayXd moves = tangent.cwiseQuotient(path.positive_lengths(x)).cwiseAbs();
  const auto is_in_valley = (moves > kLeastMove * moves.maxCoeff()).eval();
  const Vector without_others = is_in_valley.select(x, path.start());
  const Vector without_valley = evaluator.box().project(is_in_valley.select(0, x));
  return objective.saturates_at(without_others) || !objective.saturates_at(without_valley);
}

/// A start may be so far out that a term has underflowed all along the floor that was followed. So
/// it is followed farther both ways.
std::optional<Verdict> test_saturated_floor(Evaluator& evaluator, const Point& point,
                                            const Vector& tangent, Index variable) {
  constexpr double kFarther = 1e4;  // Brings exp(-x) back into view from x = 1e5.
  // A tail underflows in many a good fit, whose search deals with starts that are far out.
  if (evaluator.traits().is_fit || !may_be_saturated(evaluator, point.x, tangent))
    return std::nullopt;
  const double size = std::abs(point.x(variable));
  for (const double last : {size / kFarther, size * kFarther}) {
    std::optional<Verdict> verdict = follow_level_floor(evaluator, point, variable, size, last);
    // The floor may level off as the variable shrinks, or as it grows.
    if (verdict && verdict->kind == Kind::levels_off) verdict->kind = Kind::plateau;
    if (verdict) return verdict;
  }
  return std::nullopt;
}

/// For when a long stride outward rose, or may have lost the valley. A short one along its tangent
/// does not lose it.
Verdict test_short_strides(Evaluator& evaluator, const Point& point, const Vector& tangent,
                           Index variable) {
  const auto stride = [&](double share) {
    const Vector nearby = point.x + share * point.x(variable) / tangent(variable) * tangent;
    return floor_at(evaluator, nearby, variable, nearby(variable)).point;
  };
  Point outer = stride(kShortStride);
  if (clearly_lower(outer, point)) return {.lower = std::move(outer)};
  if (!has_run_far(evaluator, point, variable)) return {Kind::minimum};

  // Far out, a slope that is too gentle for the gradient may also lead back in.
  Point inner = stride(-kShortStride);
  if (clearly_lower(inner, point))
    return {.lower = stride_along_valley(evaluator, std::move(inner), variable, 1 - kShortStride)};
  if (!outer.usable() || evaluator.box().touches(outer.x, variable)) return {Kind::minimum};
  const bool encloses = clearly_lower(point, outer)
                            ? is_true_rise(evaluator, point, outer, variable)
                            : !rises_inward(evaluator, point, std::move(inner), variable);
  if (encloses) return {Kind::minimum, variable};
  return asymptote_unless_root(evaluator, point, variable);
}

}  // namespace

bool valley_ends(Evaluator& evaluator, const Point& point, Point level, Point raised,
                 Index variable) {
  // Even the tail of a bell takes 4% of its variable to rise from the noise to this multiple of it.
  constexpr double kSlightRise = 1000;
  constexpr double kNarrow = 0.01;
  // Where terms happen to cancel exactly a value has no noise, yet the last bits of x blur it.
  const double last_bits =
      point.has(Need::hessian)
          ? (kEpsilon * point.hessian.root_diagonal().cwiseProduct(point.x)).squaredNorm()
          : 0;
  // Huge terms blur a point, so that it only seems level.
  const auto is_slight = [&] {
    return raised.value - point.value <=
           kSlightRise * std::max({resolution(point, raised), least_measurable(level), last_bits});
  };
  while (!is_slight()) {
    const double ratio = raised.x(variable) / level.x(variable);
    if (!(ratio > 0)) return false;
    if (std::abs(ratio - 1) < kNarrow) return true;
    const double middle = level.x(variable) * std::sqrt(ratio);
    const double share = (middle - level.x(variable)) / (raised.x(variable) - level.x(variable));
    const Vector on_chord = level.x + share * (raised.x - level.x);
    Settled between =
        floor_from_guesses(evaluator, point, {level.x, raised.x, on_chord}, variable, middle);
    if (!between.at_rest || between.point.x(variable) != middle) return false;
    (clearly_lower(point, between.point) ? raised : level) = std::move(between.point);
  }
  return false;
}

Verdict test_valley(Evaluator& evaluator, const Point& point, const Vector& tangent,
                    Index variable) {
  const double here = point.x(variable);
  Settled outer = floor_at(evaluator, point.x, variable, kLongStride * here);
  if (clearly_lower(outer.point, point)) {
    return {.lower = stride_along_valley(evaluator, std::move(outer.point), variable, kLongStride)};
  }
  const bool bounded = outer.point.x(variable) != kLongStride * here;
  if (bounded || is_raised(outer, point))
    return test_short_strides(evaluator, point, tangent, variable);

  // Level outward. Far out on an asymptote it is level inward too, so the way back is long.
  const double first = std::abs(here) / kLongStride;
  const double nearest = std::min(evaluator.path().first_size(variable), first);
  if (auto verdict = follow_level_floor(evaluator, point, variable, first, nearest))
    return *verdict;
  if (auto verdict = test_saturated_floor(evaluator, point, tangent, variable)) return *verdict;
  return {Kind::not_unique, variable};
}

Verdict test_ring(Evaluator& evaluator, const Point& point, const Vector& tangent, Index variable) {
  constexpr double kShare = 0.1;  // Of the variables' sizes. Even x^12 + 1 rises within it.
  const Vector lengths = evaluator.path().positive_lengths(point.x);
  const Vector move = kShare / length_of(tangent.cwiseQuotient(lengths)) * tangent;
  for (const double sign : {1, -1}) {
    const Vector x = point.x + sign * move;
    // A valley that is level in a straight line has been judged by the probes.
    if (evaluator.box().project(x) != x ||
        !clearly_lower(point, evaluator.evaluate(x, Need::value)))
      return {Kind::minimum};
    Settled floor = floor_at(evaluator, x, variable, x(variable));
    if (clearly_lower(floor.point, point)) return {.lower = std::move(floor.point)};
    if (!floor.at_rest || is_raised(floor, point)) return {Kind::minimum};
  }
  // The floor is as level far out on an asymptote.
  Verdict farther = test_valley(evaluator, point, tangent, variable);
  return farther.kind == Kind::minimum ? Verdict{Kind::not_unique, variable} : farther;
}

}  // namespace talweg
