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

constexpr double kRunOff = 1e4;  // Times the start. A minimum is seldom so far.

/// Whether it has grown at least as the square root of a variable that has run off.
bool has_kept_up(const Path& path, const Vector& x, Index variable) {
  return path.growth(x, variable) >= std::sqrt(kRunOff);
}

Settled settle_others(Evaluator& evaluator, Vector x, Index variable, double value) {
  constexpr int kMostSteps = 40;  // With the valley's variable held, the rest is well conditioned.
  x(variable) = value;
  x = evaluator.box().project(x);
  Box held = evaluator.box().written_out(x.size());
  held.low(variable) = held.high(variable) = x(variable);
  Evaluator within(evaluator.objective(), held, evaluator.monitor(), evaluator.path());
  // No sum of squares is lower than a root, and full steps reach one far sooner than a descent.
  if (std::optional<Point> root = root_by_full_steps(within, x))
    return {std::move(*root), /*at_rest=*/true};
  Settled floor =
      descend_until_settled(evaluator.objective(), held, x, kMostSteps, evaluator.monitor());
  // A costly fit stops a negligible way short of the floor, which is no rise.
  if (floor.point.usable())
    floor.point.noise =
        std::max(floor.point.noise, evaluator.objective().negligible_decrease(floor.point));
  // Short of a root that the Hessian cannot resolve, a level valley would seem to rise.
  if (!(floor.point.value > least_measurable(floor.point))) return floor;
  std::optional<Point> root = root_by_full_steps(within, floor.point.x);
  if (!root || clearly_lower(floor.point, *root)) return floor;
  return {std::move(*root), /*at_rest=*/true};
}

}  // namespace

bool has_run_off(const Path& path, const Vector& x, Index variable) {
  return path.growth(x, variable) > kRunOff;
}

std::optional<Index> farthest_run_off(const Path& path, const Vector& x) {
  const Index variable = path.largest_growth(x).variable;
  return has_run_off(path, x, variable) ? std::optional(variable) : std::nullopt;
}

Settled floor_at(Evaluator& evaluator, const Vector& x, Index variable, double value) {
  Settled alone = settle_others(evaluator, x, variable, value);
  if (x(variable) == value) return alone;

  // Huge amplitudes that cancel are of about one size, and to part them leads far from the floor.
  const Eigen::ArrayXd ratios = x.array() / x(variable);
  auto is_partner = (ratios.abs() > 1 / kLongStride && ratios.abs() < kLongStride).eval();
  const Path& path = evaluator.path();
  // Variables that have run off together may be of any sizes, and to part them may lead to a
  // plateau.
  const bool is_far = has_run_off(path, x, variable);
  for (Index i = 0; is_far && i < x.size(); ++i) is_partner(i) |= has_kept_up(path, x, i);
  const bool may_cancel = (is_partner && ratios < 0).any();
  const bool may_have_missed = !alone.at_rest || may_cancel || is_far;
  if (is_partner.count() < 2 || !may_have_missed) return alone;
  const Vector moved = is_partner.select(value / x(variable) * x.array(), x);
  Settled together = settle_others(evaluator, moved, variable, value);
  return !alone.point.usable() || clearly_lower(together.point, alone.point) ? together : alone;
}

bool is_raised(const Settled& floor, const Point& point) {
  return !floor.point.usable() || clearly_lower(point, floor.point);
}

Settled floor_from_guesses(Evaluator& evaluator, const Point& point,
                           std::initializer_list<Vector> guesses, Index variable, double value) {
  Settled lowest;
  for (const Vector& guess : guesses) {
    if (!all_finite(guess)) continue;
    Settled floor = floor_at(evaluator, guess, variable, value);
    if (!floor.point.usable()) continue;
    if (!lowest.point.usable() || floor.point.value < lowest.point.value) lowest = std::move(floor);
    if (lowest.at_rest && !is_raised(lowest, point)) break;
  }
  return lowest;
}

Box box_along(const Evaluator& evaluator, const Point& point, const Vector& shares) {
  constexpr Index kMostMoved = 30;  // Their steps then cost little beside an evaluation.
  if (evaluator.traits().has_few_coupled() || shares.size() <= kMostMoved) return evaluator.box();
  // Sparse steps are cheap, and a variable that has run off may have taken any number with it.
  if (evaluator.traits().is_sparse && farthest_run_off(evaluator.path(), point.x))
    return evaluator.box();
  Box box = evaluator.box().written_out(point.x.size());
  Vector sorted = shares;
  std::nth_element(sorted.begin(), sorted.begin() + kMostMoved, sorted.end(), std::greater());
  for (Index i = 0; i < shares.size(); ++i) {
    if (shares(i) <= sorted(kMostMoved)) box.low(i) = box.high(i) = point.x(i);
  }
  return box;
}

namespace {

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
  const Path& path = evaluator.path();
  const Eigen::ArrayXd moves = tangent.cwiseQuotient(path.positive_lengths(x)).cwiseAbs();
  const auto is_in_valley = (moves > kLeastMove * moves.maxCoeff()).eval();
  const Vector without_others = is_in_valley.select(x, path.start());
  const Vector without_valley = evaluator.box().project(is_in_valley.select(0, x));
  Objective& objective = evaluator.objective();
  return objective.saturates_at(x) &&
         (objective.saturates_at(without_others) || !objective.saturates_at(without_valley));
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

Point stride_along_valley(Evaluator& evaluator, Point point, Index variable, double factor) {
  constexpr int kMostStrides = 60;  // Long ones then cover 36 decades.
  for (int i = 0; i < kMostStrides; ++i) {
    Settled next = floor_at(evaluator, point.x, variable, factor * point.x(variable));
    if (!clearly_lower(next.point, point)) break;
    point = std::move(next.point);
  }
  return point;
}

std::optional<Point> lower_farther_out(Evaluator& evaluator, const Point& point) {
  const Path& path = evaluator.path();
  const std::optional<Index> variable = farthest_run_off(path, point.x);
  if (!variable || !evaluator.traits().has_few_variables()) return std::nullopt;
  Vector x = point.x;
  int scaled = 0;
  for (Index i = 0; i < x.size(); ++i) {
    if (!has_kept_up(path, x, i)) continue;
    x(i) *= kLongStride;
    ++scaled;
  }
  if (scaled < 2) return std::nullopt;
  Point farther = floor_at(evaluator, x, *variable, x(*variable)).point;
  return clearly_lower(farther, point) ? std::optional(farther) : std::nullopt;
}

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

}  // namespace talweg
