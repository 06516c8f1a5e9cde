#include "infer/profile.hpp"

#include <algorithm>

#include "solve/short_descents.hpp"

namespace talweg {
namespace {

/// Aims just past the end, so as to bracket it. The strides grow while it stays out of reach.
double outward_factor(double root, int refit) {
  constexpr double kJustPast = 1.02;
  constexpr double kLeastGrowth = 0.05;
  constexpr double kFirstLimit = 4;
  return std::clamp(kJustPast / root, kJustPast + kLeastGrowth * refit, kFirstLimit + refit);
}

/// The root of the rise is nearly linear in the distance, so the secant method finds where it is 1.
double profile_end(const Profile& profile, Objective& objective, Index parameter,
                   const Vector& reach) {
  // Distances are in half widths of the usual interval, so the end is near 1 unless the model
  // bends.
  constexpr double kFirstDistance = 0.5;
  constexpr double kFarthest = 1e6;        // An end beyond this is reported as infinite.
  constexpr double kRootTolerance = 1e-7;  // A digit more than a report shows.
  constexpr double kSuspectRise = 4;  // Twice the wanted root: the refit may have left the valley.
  constexpr int kBisectEvery = 4;     // The secant method alone can stall at one end.
  constexpr int kMostRefits = 60;
  const Box& box = profile.joint.box();
  Box held = box.written_out(reach.size());
  const auto value_at = [&](double distance) {
    return std::clamp(profile.best(parameter) + distance * reach(parameter), box.low_of(parameter),
                      box.high_of(parameter));
  };
  const auto refit_from = [&](const Vector& from) {
    constexpr int kMostSteps = 100;  // A refit starts next to its minimum.
    return descend_until_settled(objective, held, held.project(from), kMostSteps,
                                 profile.problem.monitor)
        .point;
  };

  double inside = 0;
  double inside_root = 0;
  double outside = kInfinity;
  double outside_root = kInfinity;
  Vector x = profile.best;
  Vector slope = reach;
  double distance = kFirstDistance;
  for (int refit = 0; refit < kMostRefits && distance < kFarthest; ++refit) {
    held.low(parameter) = held.high(parameter) = value_at(distance);
    Point point = refit_from(x + (distance - inside) * slope);
    if (!(point.value - profile.least < kSuspectRise * profile.rise)) {
      Point cautious = refit_from(x);
      if (!(point.value <= cautious.value)) point = std::move(cautious);
    }
    const double root = point.usable()
                            ? std::sqrt(std::max(0.0, point.value - profile.least) / profile.rise)
                            : kInfinity;
    if (std::abs(root - 1) < kRootTolerance) return value_at(distance);
    if (root < 1) {
      if (box.touches(point.x, parameter)) return value_at(distance);
      slope = (point.x - x) / (distance - inside);
      x = point.x;
      inside = distance;
      inside_root = root;
    } else {
      outside = distance;
      outside_root = root;
    }
    if (std::isinf(outside)) {
      distance *= outward_factor(root, refit);
    } else {
      const double fraction = (1 - inside_root) / (outside_root - inside_root);
      distance = std::lerp(inside, outside,
                           fraction > 0 && (refit + 1) % kBisectEvery != 0 ? fraction : 0.5);
    }
  }
  return std::isinf(outside) ? std::copysign(kInfinity, reach(parameter)) : value_at(distance);
}

}  // namespace

Interval Profile::interval(Index parameter, const Vector& reach, Work& work) const {
  const auto objective = joint.objective(*problem.compiled);
  Interval ends;
  try {
    ends = {profile_end(*this, *objective, parameter, -reach),
            profile_end(*this, *objective, parameter, reach)};
  } catch (const Stopped&) {
    ends = {kNaN, kNaN};
  }
  work += objective->work();
  return ends;
}

}  // namespace talweg
