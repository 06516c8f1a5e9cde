#include "solve/valley.hpp"

#include "solve/stepper.hpp"

namespace talweg {
namespace {

Settled floor_at(Terrain& terrain, Vector x, Index variable, double value) {
  constexpr int kMostSteps = 40;
  x(variable) = value;
  x = terrain.box().project(x);
  Box held = terrain.box().bounded() ? terrain.box() : Box::everywhere(x.size());
  held.low(variable) = held.high(variable) = x(variable);
  return settle(terrain.objective(), held, x, kMostSteps);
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
  using Kind = Verdict::Kind;
  const double here = point.x(variable);
  Settled outer = floor_at(terrain, point.x, variable, 4 * here);
  if (clearly_lower(outer.point, point)) {
    return {.lower = stride_along_valley(terrain, std::move(outer.point), variable, 4)};
  }
  const bool bounded = outer.point.x(variable) != 4 * here;
  if (bounded || !outer.point.usable() || clearly_lower(point, outer.point)) {
    // So long a stride may have lost the valley; a short one along its tangent does not.
    const Vector nearby = point.x + 0.2 * here / tangent(variable) * tangent;
    outer = floor_at(terrain, nearby, variable, nearby(variable));
    if (clearly_lower(outer.point, point)) return {.lower = std::move(outer.point)};
    return {Kind::minimum};
  }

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
