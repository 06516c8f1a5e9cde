#include "verdict/valley_floor.hpp"

#include <algorithm>
#include <utility>

#include "verdict/watchdog.hpp"

namespace talweg {
namespace {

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

}  // namespace talweg
