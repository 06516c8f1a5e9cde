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

/// The best fit in which what is profiled has been moved some way from its estimate.
struct Refit {
  Point point;
  double profiled = kNaN;
  bool is_blocked = false;  ///< By a bound, so that it can go no farther.
};

/// Distances are in half widths of the usual interval, so the end is near 1 unless the model bends.
using Refitter = std::function<Refit(double distance, const Vector& from)>;

Point refitted(const Profile& profile, Objective& objective, const Box& box, const Vector& from) {
  constexpr int kMostSteps = 100;  // A refit starts next to its minimum.
  return descend_until_settled(objective, box, box.project(from), kMostSteps,
                               profile.problem.monitor, profile.joint.constraints())
      .point;
}

/// The root of the rise is nearly linear in the distance, so the secant method finds where it is 1.
/// `open_end` is the result if it never gets there.
double profile_end(const Profile& profile, const Refitter& refit_at, const Vector& reach,
                   double open_end) {
  constexpr double kFirstDistance = 0.5;
  constexpr double kFarthest = 1e6;        // An end beyond this is reported as infinite.
  constexpr double kRootTolerance = 1e-7;  // A digit more than a report shows.
  constexpr double kSuspectRise = 4;  // Twice the wanted root: the refit may have left the valley.
  constexpr int kBisectEvery = 4;     // The secant method alone can stall at one end.
  constexpr int kMostRefits = 60;
  double inside = 0;
  double inside_root = 0;
  double outside = kInfinity;
  double outside_root = kInfinity;
  Vector x = profile.best;
  Vector slope = reach;
  double distance = kFirstDistance;
  Refit last;
  for (int refit = 0; refit < kMostRefits && distance < kFarthest; ++refit) {
    last = refit_at(distance, x + (distance - inside) * slope);
    if (!(last.point.value - profile.least < kSuspectRise * profile.rise)) {
      Refit cautious = refit_at(distance, x);
      if (!(last.point.value <= cautious.point.value)) last = std::move(cautious);
    }
    const Point& point = last.point;
    const double root = point.usable()
                            ? std::sqrt(std::max(0.0, point.value - profile.least) / profile.rise)
                            : kInfinity;
    if (std::abs(root - 1) < kRootTolerance) return last.profiled;
    if (root < 1) {
      if (last.is_blocked) return last.profiled;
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
  return std::isinf(outside) ? open_end : last.profiled;
}

/// `refitter(side)` goes down for -1, and up for 1.
Interval both_ends(const Profile& profile, const std::function<Refitter(double)>& refitter,
                   const Vector& reach) {
  try {
    return {profile_end(profile, refitter(-1), -reach, -kInfinity),
            profile_end(profile, refitter(1), reach, kInfinity)};
  } catch (const Stopped&) {
    return {kNaN, kNaN};
  }
}

/// The loss plus weight^2 (quantity - target)^2 / 2. Whatever the weight, its minimum is also the
/// least loss at the value that the quantity has there.
class QuadraticPenalty final : public Objective {
 public:
  using Quantity = std::function<Point(const Vector&, Need)>;

  QuadraticPenalty(Objective& loss, const Quantity& quantity, double target, double weight)
      : Objective(dense(loss.traits())),
        loss_(loss),
        quantity_(quantity),
        target_(target),
        weight_(weight) {}

 private:
  static Traits dense(Traits traits) {
    traits.block_count = traits.block_size = 0;
    traits.quadratic = traits.is_sparse = false;
    return traits;
  }

  void compute(Point& point, Need need) override {
    const Point quantity = quantity_(point.x, need == Need::hessian ? need : Need::gradient);
    point = loss_.evaluate(point.x, need);
    const double residual = weight_ * (quantity.value - target_);
    const Vector slopes = weight_ * quantity.gradient;
    point.value += residual * residual / 2;
    point.noise += kEpsilon * std::abs(residual) *
                   (std::abs(weight_ * target_) + slopes.cwiseAbs().dot(point.x.cwiseAbs()));
    if (point.has(Need::gradient)) point.gradient += residual * slopes;
    if (point.has(Need::factor)) {
      Matrix factor = Matrix::Zero(slopes.size(), slopes.size());
      merge_factors(factor, point.factor.to_dense().border());
      merge_factors(factor, slopes.transpose());
      point.factor = {Curvature::Form::factor, std::move(factor)};
    }
    if (point.has(Need::hessian)) {
      point.hessian = {Curvature::Form::hessian,
                       point.hessian.to_dense().border() + slopes * slopes.transpose() +
                           residual * weight_ * quantity.hessian.border()};
    }
  }

  Objective& loss_;
  const Quantity& quantity_;
  double target_;
  double weight_;
};

}  // namespace

Interval Profile::interval(Index parameter, const Vector& reach, Work& work) const {
  const auto objective = joint.objective(*problem.compiled);
  const Box& box = joint.box();
  const auto refitter = [&](double side) -> Refitter {
    return [&, side](double distance, const Vector& from) -> Refit {
      const double value = std::clamp(best(parameter) + side * distance * reach(parameter),
                                      box.low_of(parameter), box.high_of(parameter));
      Box held = box.written_out(reach.size());
      held.low(parameter) = held.high(parameter) = value;
      Point point = refitted(*this, *objective, held, from);
      const bool is_blocked = box.touches(point.x, parameter);
      return {std::move(point), value, is_blocked};
    };
  };
  const Interval ends = both_ends(*this, refitter, reach);
  work += objective->work();
  return ends;
}

Interval Profile::interval(const std::function<Point(const Vector&, Need)>& quantity,
                           const Vector& reach, Work& work) const {
  // The quantity then follows its target to a hundredth, and a curved valley is still wide.
  constexpr double kOverCurvature = 100;
  // Farther behind its target than this many half widths, it has reached the end of its range.
  constexpr double kLeftBehind = 100;
  const auto loss = joint.objective(*problem.compiled);
  const Point estimate = quantity(best, Need::gradient);
  const double half_width = estimate.gradient.dot(reach);
  const double weight = std::sqrt(kOverCurvature * 2 * rise) / half_width;
  const auto refitter = [&](double side) -> Refitter {
    return [&, side](double distance, const Vector& from) -> Refit {
      const double target = estimate.value + side * distance * half_width;
      QuadraticPenalty penalised(*loss, quantity, target, weight);
      const Point end = refitted(*this, penalised, joint.box(), from);
      if (!end.usable()) return {};
      const double value = quantity(end.x, Need::value).value;
      return {loss->evaluate(end.x, Need::value), value,
              std::abs(value - target) > kLeftBehind * half_width};
    };
  };
  const Interval ends = both_ends(*this, refitter, reach);
  work += loss->work();
  return ends;
}

}  // namespace talweg
