#include "solve/valley.hpp"

#include <utility>

#include "solve/stepper.hpp"

namespace talweg {
namespace {

using Kind = Verdict::Kind;

Settled floor_at(Terrain& terrain, Vector x, Index variable, double value) {
  constexpr int kMostSteps = 40;
  x(variable) = value;
  x = terrain.box().project(x);
  Box held = terrain.box().bounded() ? terrain.box() : Box::everywhere(x.size());
  held.low(variable) = held.high(variable) = x(variable);
  return settle(terrain.objective(), held, x, kMostSteps, terrain.monitor());
}

/// Far out, rounding can hide the floor, and then every stride seems to rise. It counts only if the
/// way back down to `point` can be found.
bool is_true_rise(Terrain& terrain, const Point& point, const Point& there, Index variable) {
  const Point back = floor_at(terrain, there.x, variable, point.x(variable)).point;
  return !clearly_lower(point, back) || back.value - point.value < (there.value - point.value) / 10;
}

/// Goes on inward from the floor point `inner`. A valley that stays level is one of equal minima.
bool rises_inward(Terrain& terrain, const Point& point, Point inner, Index variable) {
  constexpr int kMostStrides = 12;
  Point last = point;
  for (int i = 0; i < kMostStrides && inner.usable(); ++i) {
    if (clearly_lower(point, inner)) return true;
    const Vector ahead = inner.x + 0.8 * (inner.x - last.x);
    last = std::exchange(inner, floor_at(terrain, ahead, variable, ahead(variable)).point);
  }
  return false;
}

bool has_run_far(const Terrain& terrain, const Point& point, Index variable) {
  const double start = std::abs(terrain.start()(variable));
  return start > 0 && std::abs(point.x(variable)) > 10 * start;
}

/// For when a long stride outward rose, or may have lost the valley. A short one along its tangent
/// does not lose it.
Verdict test_short_strides(Terrain& terrain, const Point& point, const Vector& tangent,
                           Index variable) {
  const auto stride = [&](double share) {
    const Vector nearby = point.x + share * point.x(variable) / tangent(variable) * tangent;
    return floor_at(terrain, nearby, variable, nearby(variable)).point;
  };
  Point outer = stride(0.2);
  if (clearly_lower(outer, point)) return {.lower = std::move(outer)};
  if (!has_run_far(terrain, point, variable)) return {Kind::minimum};

  // Far out, a slope that is too gentle for the gradient may also lead back in.
  Point inner = stride(-0.2);
  if (clearly_lower(inner, point))
    return {.lower = stride_along_valley(terrain, std::move(inner), variable, 0.8)};
  if (!outer.usable() || terrain.box().touches(outer.x, variable)) return {Kind::minimum};
  const bool encloses = clearly_lower(point, outer)
                            ? is_true_rise(terrain, point, outer, variable)
                            : !rises_inward(terrain, point, std::move(inner), variable);
  return {encloses ? Kind::minimum : Kind::levels_off, variable};
}

}  // namespace

Point stride_along_valley(Terrain& terrain, Point point, Index variable, double factor) {
  constexpr int kMostStrides = 60;
  for (int i = 0; i < kMostStrides; ++i) {
    Settled next = floor_at(terrain, point.x, variable, factor * point.x(variable));
    if (!clearly_lower(next.point, point)) break;
    point = std::move(next.point);
  }
  return point;
}

Verdict test_valley(Terrain& terrain, const Point& point, const Vector& tangent, Index variable) {
  const double here = point.x(variable);
  Settled outer = floor_at(terrain, point.x, variable, 4 * here);
  if (clearly_lower(outer.point, point)) {
    return {.lower = stride_along_valley(terrain, std::move(outer.point), variable, 4)};
  }
  const bool bounded = outer.point.x(variable) != 4 * here;
  if (bounded || !outer.point.usable() || clearly_lower(point, outer.point))
    return test_short_strides(terrain, point, tangent, variable);

  // Level outward. Far out on an asymptote it is level inward too, so the way back is long.
  const double start = std::abs(terrain.start()(variable));
  const double nearest = start > 0 ? std::min(start, std::abs(here) / 4) : std::abs(here) / 4;
  Vector x = point.x;
  for (double size = std::abs(here) / 4; size >= nearest; size /= 30) {
    Settled inner = floor_at(terrain, x, variable, std::copysign(size, here));
    if (clearly_lower(inner.point, point)) return {.lower = std::move(inner.point)};
    if (!inner.at_rest) break;
    if (clearly_lower(point, inner.point)) return {Kind::levels_off, variable};
    x = inner.point.x;
  }
  return {Kind::not_unique, variable};
}

}  // namespace talweg
