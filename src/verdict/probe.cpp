#include "verdict/probe.hpp"

#include <algorithm>

namespace talweg {

using Finding = Probe::Finding;

double Prober::reach(const Vector& direction) const {
  const Vector scaled = model_.scale.cwiseProduct(direction);
  const Vector sizes = model_.scale.cwiseProduct(evaluator_.path().lengths(origin_.x));
  const double length = length_of(scaled);
  return length_of((scaled / length).cwiseProduct(sizes)) / length;
}

Point Prober::valley_floor(const Vector& x, Index first_stiff) {
  constexpr int kMostCorrections = 5;
  const bool correctable = first_stiff < model_.curvatures.size() || model_.has_blocks();
  Point point = evaluator_.evaluate(x, Need::gradient);
  for (int i = 0; correctable && i < kMostCorrections && point.usable() && is_raised(point); ++i) {
    const Vector correction = model_.newton_step(point.gradient, first_stiff);
    // A correction that promises too little cannot bring the point back to the origin's level.
    if (-point.gradient.dot(correction) < 0.5 * (point.value - origin_.value)) break;
    Point corrected = evaluator_.evaluate(point.x + correction, Need::gradient);
    if (!clearly_lower(corrected, point)) break;
    point = std::move(corrected);
  }
  return point;
}

Probe Prober::walk(const Vector& direction, Index first_stiff) {
  static const std::vector<double> kRungs{1e-8, 1e-6, 1e-4, 1e-2, 0.1, 0.5, 1, 10, 100};
  // Variables that have never left zero have no known scale.
  static const std::vector<double> kBlindRungs{1e-24, 1e-18, 1e-14, 1e-11, 1e-8, 1e-5, 1e-3,
                                               0.1,   1,     10,    1e3,   1e6,  1e9,  1e12};
  const double known_reach = reach(direction);
  const bool blind = !(known_reach > 0);
  const Vector step = direction * (blind ? 1 / direction.cwiseAbs().maxCoeff() : known_reach);

  double last_flat = 0;
  Vector last_x = origin_.x;
  for (const double rung : blind ? kBlindRungs : kRungs) {
    const Vector x = evaluator_.box().project(origin_.x + rung * step);
    if (x == last_x && evaluator_.box().room(origin_.x, step) < rung) return {Finding::blocked};
    Point point = valley_floor(x, first_stiff);
    if (clearly_lower(point, origin_)) return {Finding::lower, std::move(point)};
    if (is_raised(point)) {
      // Where the objective is a staircase, as for the place of a step, the very next stair counts.
      const bool stairs =
          evaluator_.traits().may_have_kinks && origin_.gradient.dot(step) == 0 && point.usable();
      Probe edge = last_flat >= 0.01 || stairs
                       ? examine_edge(step, std::max(last_flat, 1e-7 * rung), rung, first_stiff)
                       : Probe{Finding::rises};
      edge.broke_promise = promises_fall(x);
      edge.met_edge = last_flat == 0 && !point.usable();
      return edge;
    }
    last_flat = rung;
    last_x = x;
  }
  return {.finding = Finding::flat, .broke_promise = promises_fall(last_x)};
}

/// A plateau often ends in a dip before the rise, so its edge is found by bisection.
Probe Prober::examine_edge(const Vector& step, double flat, double raised, Index first_stiff) {
  constexpr int kBisections = 12;
  for (int i = 0; i < kBisections; ++i) {
    const double middle = std::sqrt(flat * raised);
    Point point = valley_floor(origin_.x + middle * step, first_stiff);
    if (clearly_lower(point, origin_)) return {Finding::lower, std::move(point)};
    (is_raised(point) ? raised : flat) = middle;
  }
  return {Finding::rises};
}

Probe Prober::confirm_rise(const Vector& direction, double curvature) {
  const double known_reach = reach(direction);
  double length = std::sqrt(1000 * origin_.noise / curvature);
  if (known_reach > 0) length = std::clamp(length, 1e-8 * known_reach, 1e-3 * known_reach);
  Point point = evaluator_.evaluate(origin_.x + length * direction, Need::gradient);
  if (clearly_lower(point, origin_)) return {Finding::lower, std::move(point)};
  if (is_raised(point)) return {Finding::rises};
  // A large constant can hide the rise in the value, but not in the slope.
  if (length > 0 && point.gradient.dot(direction) > curvature * length / 4) return {Finding::rises};
  return walk(direction, model_.curvatures.size());
}

Probe Prober::glance(const Vector& direction, bool near) {
  const double known_reach = reach(direction);
  const double unit = known_reach > 0 ? known_reach : 1 / direction.cwiseAbs().maxCoeff();
  for (const double rung : near ? std::array{1e-10, 1e-12, 1e-14} : std::array{1e4, 1e8, 1e14}) {
    Point point = evaluator_.evaluate(origin_.x + rung * unit * direction, Need::gradient);
    if (clearly_lower(point, origin_)) return {Finding::lower, std::move(point)};
  }
  return {Finding::flat};
}

}  // namespace talweg
