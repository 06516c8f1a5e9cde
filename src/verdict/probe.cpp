#include "verdict/probe.hpp"

#include <algorithm>

namespace talweg {
namespace {

/// In units of the variables' own sizes. The first is the nearest at which values can show
/// curvature, and they are densest where a function usually changes its character.
constexpr std::array kDistances{1e-8, 1e-6, 1e-4, 1e-2, 0.1, 0.5, 1.0, 10.0, 100.0};
/// For variables of no known size: the range of quantities in SI units.
constexpr std::array kUnscaledDistances{1e-24, 1e-18, 1e-14, 1e-11, 1e-8, 1e-5, 1e-3,
                                        0.1,   1.0,   10.0,  1e3,   1e6,  1e9,  1e12};
/// From either end of kDistances to the end of a double's digits.
constexpr std::array kNearDistances{1e-10, 1e-12, 1e-14};
constexpr std::array kFarDistances{1e4, 1e8, 1e14};

}  // namespace

using Finding = Probe::Finding;

double Prober::unit_length(const Vector& direction) const {
  const Vector scaled = model_.scale.cwiseProduct(direction);
  const Vector sizes = model_.scale.cwiseProduct(evaluator_.path().lengths(origin_.x));
  const double length = length_of(scaled);
  return length_of((scaled / length).cwiseProduct(sizes)) / length;
}

bool Prober::predicts_fall(const Vector& x) const {
  // A fit may stop a negligible way short of its minimum, and the slope that is left is no kink.
  const Vector step = x - origin_.x;
  const double bend = origin_.has(Need::factor) ? origin_.factor.quadratic_form(step) / 2 : 0;
  return origin_.gradient.dot(step) + bend <
         -kWellAboveNoise * origin_.noise - evaluator_.objective().negligible_decrease(origin_);
}

Point Prober::valley_floor(const Vector& x, Index first_minimized) {
  constexpr int kMostCorrections = 5;  // Where they help at all, they converge fast.
  const bool correctable =
      first_minimized < model_.curvatures.size() || model_.has_other_directions();
  if (!correctable) return evaluator_.evaluate_unless_higher(origin_, x, Need::gradient);
  Point point = evaluator_.evaluate(x, Need::gradient);
  for (int i = 0; i < kMostCorrections && point.usable() && is_raised(point); ++i) {
    const Vector correction = model_.newton_step(point.gradient, first_minimized);
    // With so small a predicted gain, it cannot bring the point back to the origin's level.
    if (-point.gradient.dot(correction) < (point.value - origin_.value) / 2) break;
    Point corrected = evaluator_.evaluate(point.x + correction, Need::gradient);
    if (!clearly_lower(corrected, point)) break;
    point = std::move(corrected);
  }
  return point;
}

Probe Prober::scan(const Vector& direction, Index first_minimized) {
  constexpr double kPlateauWidth = 0.01;  // A narrower level stretch is only a shallow minimum.
  constexpr double kNearestEdge = 1e-7;   // Of the first rise, where nothing before it was level.
  const double unit = unit_length(direction);
  const bool has_scale = unit > 0;
  const Vector step = direction * (has_scale ? unit : 1 / direction.cwiseAbs().maxCoeff());
  using Distances = std::span<const double>;

  double last_flat = 0;
  Vector last_x = origin_.x;
  for (const double distance : has_scale ? Distances(kDistances) : Distances(kUnscaledDistances)) {
    const Vector x = evaluator_.box().project(origin_.x + distance * step);
    if (x == last_x && evaluator_.box().room(origin_.x, step) < distance) return {Finding::blocked};
    Point point = valley_floor(x, first_minimized);
    if (clearly_lower(point, origin_)) return {Finding::lower, std::move(point)};
    if (is_raised(point)) {
      // Where the objective is piecewise constant, as in the place of a step, the next piece
      // counts.
      const bool is_piecewise_constant =
          evaluator_.traits().may_have_kinks && origin_.gradient.dot(step) == 0 && point.usable();
      Probe edge = last_flat >= kPlateauWidth || is_piecewise_constant
                       ? examine_edge(step, std::max(last_flat, kNearestEdge * distance), distance,
                                      first_minimized)
                       : Probe{Finding::rises};
      edge.met_kink = predicts_fall(x);
      edge.met_edge = last_flat == 0 && !point.usable();
      return edge;
    }
    last_flat = distance;
    last_x = x;
  }
  if (std::optional<Point> lower = lower_beyond_tiny(last_flat * step))
    return {Finding::lower, std::move(*lower)};
  return {.finding = Finding::flat, .met_kink = predicts_fall(last_x)};
}

/// A start such as 1e-30 may stand for zero, and is then no guide to its variable's size.
std::optional<Point> Prober::lower_beyond_tiny(const Vector& level_move) {
  constexpr double kTiny = 1e-9;  // From a larger move, the probes for a plateau reach far enough.
  const double length = level_move.cwiseAbs().maxCoeff();
  if (!(length > 0 && length < kTiny)) return std::nullopt;
  for (const double distance : kUnscaledDistances) {
    if (distance <= length) continue;
    Point point = evaluator_.evaluate_unless_higher(
        origin_, origin_.x + distance * (level_move / length), Need::gradient);
    if (clearly_lower(point, origin_)) return point;
    if (is_raised(point)) break;
  }
  return std::nullopt;
}

/// A plateau often ends in a dip before the rise, so its edge is found by bisection.
Probe Prober::examine_edge(const Vector& step, double flat, double raised, Index first_minimized) {
  constexpr int kBisections = 12;  // They narrow seven decades to 0.4%.
  for (int i = 0; i < kBisections; ++i) {
    const double middle = std::sqrt(flat * raised);
    Point point = valley_floor(origin_.x + middle * step, first_minimized);
    if (clearly_lower(point, origin_)) return {Finding::lower, std::move(point)};
    (is_raised(point) ? raised : flat) = middle;
  }
  return {Finding::rises};
}

Probe Prober::confirm_rise(const Vector& direction, double curvature) {
  // The step is to rise by 500 times the noise, and yet stay where the model holds.
  constexpr double kTwiceTheRise = 1000;
  constexpr double kFarthest = 1e-3;
  const double unit = unit_length(direction);
  double length = std::sqrt(kTwiceTheRise * origin_.noise / curvature);
  if (unit > 0) length = std::clamp(length, kDistances.front() * unit, kFarthest * unit);
  Point point =
      evaluator_.evaluate_unless_higher(origin_, origin_.x + length * direction, Need::gradient);
  if (clearly_lower(point, origin_)) return {Finding::lower, std::move(point)};
  if (is_raised(point)) return {Finding::rises};
  // A large constant can hide the rise in the value, but not a quarter of the predicted slope.
  if (length > 0 && point.gradient.dot(direction) > curvature * length / 4) return {Finding::rises};
  return scan(direction, model_.curvatures.size());
}

Probe Prober::look_near(const Vector& direction) { return look_at(direction, kNearDistances); }
Probe Prober::look_far(const Vector& direction) { return look_at(direction, kFarDistances); }

Probe Prober::look_between(const Vector& direction) {
  constexpr double kSpacing = 0.1;
  std::array<double, 30> distances{};
  for (std::size_t k = 0; k < distances.size(); ++k)
    distances[k] = kSpacing * static_cast<double>(k + 1);
  return look_at(direction, distances);
}

Probe Prober::look_at(const Vector& direction, std::span<const double> distances) {
  double unit = unit_length(direction);
  if (!(unit > 0)) unit = 1 / direction.cwiseAbs().maxCoeff();
  for (const double distance : distances) {
    Point point = evaluator_.evaluate_unless_higher(
        origin_, origin_.x + distance * unit * direction, Need::gradient);
    if (clearly_lower(point, origin_)) return {Finding::lower, std::move(point)};
  }
  return {Finding::flat};
}

}  // namespace talweg
