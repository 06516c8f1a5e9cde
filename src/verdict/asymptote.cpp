#include "verdict/asymptote.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <tuple>

namespace talweg {
namespace {

/// The objective as one variable moves from the point, and the others stay.
class AxisSection {
 public:
  AxisSection(Evaluator& evaluator, const Point& origin, Index variable)
      : evaluator_(evaluator),
        origin_(origin),
        variable_(variable),
        here_(origin.x(variable)),
        length_(evaluator.path().positive_lengths(origin.x)(variable)),
        has_slopes_(!evaluator.traits().gradient_is_estimated) {}

  std::optional<Verdict> test() {
    const Side above = scan(1);
    const Side below = scan(-1);
    if (lower_) return Verdict{.lower = std::move(lower_)};
    if (above.rises == below.rises) return std::nullopt;

    const Box& box = evaluator_.box();
    const double end = above.rises ? box.low_of(variable_) : box.high_of(variable_);
    const Side& level = above.rises ? below : above;
    const Side& raised = above.rises ? above : below;
    if (end == here_ || !is_closed_by_rounding(level.end.x(variable_), raised.end))
      return std::nullopt;
    if (std::isfinite(end)) return go_to_bound(end);
    const bool has_moved = evaluator_.path().travel()(variable_) > 0;
    return Verdict{has_moved ? Verdict::Kind::levels_off : Verdict::Kind::plateau, variable_};
  }

 private:
  struct Side {
    bool rises;
    Point end;  ///< Where it was first seen to, or else the farthest that was tried.
  };

  Point at(double place) {
    Vector x = origin_.x;
    x(variable_) = place;
    return evaluator_.evaluate(std::move(x), has_slopes_ ? Need::gradient : Need::value);
  }

  [[nodiscard]] bool is_raised(const Point& point) const {
    return !point.usable() || clearly_lower(origin_, point);
  }

  Side scan(double sign) {
    // Of the variable's size. The first settles it for an ordinary minimum.
    constexpr std::array kShares{1e-3, 0.1, 1.0, 10.0};
    Side side{.rises = false, .end = origin_};
    for (const double share : kShares) {
      if (side.rises || lower_) break;
      side.end = at(here_ + sign * share * length_);
      side.rises = is_raised(side.end);
      if (clearly_lower(side.end, origin_)) lower_ = side.end;
    }
    return side;
  }

  /// The bound is the minimum, although rounding makes it look no lower.
  std::optional<Verdict> go_to_bound(double bound) {
    Point there = at(bound);
    if (is_raised(there)) return std::nullopt;
    return Verdict{.lower = std::move(there)};
  }

  /// The slope in the direction `inward`, which shows under any constant. If there is none to be
  /// had, the height above the point stands in for it.
  [[nodiscard]] double inward_slope(const Point& point, double inward) const {
    if (!point.usable()) return kInfinity;
    return has_slopes_ ? inward * point.gradient(variable_) : point.value - origin_.value;
  }

  /// The scale on which to look at a place: its own size, or its distance from the descent if that
  /// is less, as under the offset of a date.
  [[nodiscard]] double size_at(double place) const {
    const Path& path = evaluator_.path();
    const double distance =
        std::max(std::abs(place - here_), std::abs(place - path.start()(variable_)));
    return std::min(distance, std::max(std::abs(place), path.first_size(variable_)));
  }

  /// A length that is far above the rounding of any ordinary formula, and at least a few last bits.
  [[nodiscard]] double resolution_at(double place) const {
    constexpr double kOfSize = 1e-9;
    constexpr double kOfPlace = 4 * kEpsilon;
    constexpr double kLeastNormal = std::numeric_limits<double>::min();
    return std::max({kOfSize * size_at(place), kOfPlace * std::abs(place), kLeastNormal});
  }

  /// The first point at which the objective rises, by bisection.
  Point find_onset(double level, Point raised, double inward) {
    while (std::abs(raised.x(variable_) - level) > resolution_at(level)) {
      Point middle = at(std::midpoint(level, raised.x(variable_)));
      // Past the rise there may be another level, as for tanh.
      if (is_raised(middle) || inward_slope(middle, inward) > 0) {
        raised = std::move(middle);
      } else {
        level = middle.x(variable_);
      }
    }
    return raised;
  }

  /// Beside a minimum, or a hinge such as max(x, 0)^2, the slope grows from nothing. Where rounding
  /// ends an asymptote, it begins with a jump, and so it does on a hinge such as max(x, 0).
  bool is_closed_by_rounding(double level, const Point& raised) {
    constexpr double kFartherIn = 1e4;  // Resolutions. A square's slope grows by as much.
    constexpr double kMostGrowth = 30;  // Rounding changes the slope only by a few last bits.
    const double inward = raised.x(variable_) > level ? 1 : -1;
    const Point onset = find_onset(level, raised, inward);
    const double jump = inward_slope(onset, inward);
    if (!(jump > 0)) return false;
    const double place = onset.x(variable_);
    const Point farther_in = at(place + inward * kFartherIn * resolution_at(place));
    if (!(inward_slope(farther_in, inward) < kMostGrowth * jump)) return false;
    return has_slopes_ ? !values_follow_slope(onset, inward) : is_rounding(jump, inward);
  }

  /// On a hinge they do. Rounded values stay on one stair, and then outgrow the slope.
  bool values_follow_slope(const Point& onset, double inward) {
    constexpr double kLeastStep = 1e3;        // Resolutions, which leave the kink well behind.
    constexpr double kExpectedRise = 100;     // Times the noise, so that it is plain to see.
    constexpr double kLeastOfExpected = 0.5;  // The slope may ease off.
    constexpr double kMostOfExpected = 30;    // Or steepen, though far less than an asymptote's.
    const double place = onset.x(variable_);
    const double slope = std::abs(onset.gradient(variable_));
    const double step =
        std::max(kLeastStep * resolution_at(place), kExpectedRise * onset.noise / slope);
    // From a step inside, since the values may jump at the onset itself.
    const double rise = at(place + 2 * inward * step).value - at(place + inward * step).value;
    return rise > kLeastOfExpected * slope * step && rise < kMostOfExpected * slope * step;
  }

  /// With no slope to compare, a height is taken for rounding if it is far under a last bit of the
  /// whole fall along this variable, as the square of a rounding error is.
  bool is_rounding(double height, double inward) {
    constexpr double kOfFall = 1e-20;
    const std::array places{evaluator_.path().start()(variable_), here_ + inward * length_};
    return std::ranges::any_of(places, [&](double place) {
      const Point point = at(place);
      return point.usable() && height < kOfFall * (point.value - origin_.value);
    });
  }

  Evaluator& evaluator_;
  const Point& origin_;
  Index variable_;
  double here_;
  double length_;
  bool has_slopes_;
  std::optional<Point> lower_;
};

/// The variables whose curvature accounts for next to none of the descent. A start on the asymptote
/// leaves no descent to compare with, so the weakest variable is always among them.
std::vector<Index> weak_variables(const Evaluator& evaluator, const Point& point,
                                  const Vector& scale) {
  constexpr double kShareOfDescent = 1e-12;  // On a closed asymptote it is 1e-16 at most.
  constexpr std::ptrdiff_t kMostTried = 16;  // A hinge takes some fifty evaluations.
  const Vector lengths = evaluator.path().positive_lengths(point.x);
  const Eigen::ArrayXd effects = scale.cwiseProduct(lengths).array().square();
  const double weakest = (effects > 0).select(effects, kInfinity).minCoeff();
  const double most = std::max(weakest, kShareOfDescent * evaluator.path().drop_to(point));
  std::vector<Index> variables = evaluator.free_variables(point);
  std::erase_if(variables, [&](Index i) { return !(effects(i) <= most); });
  // Those with no curvature at all are mostly on hinges, and so come last.
  const auto order = [&](Index i) { return std::tuple(scale(i) == 0, effects(i), i); };
  const auto last = variables.begin() + std::min(kMostTried, std::ssize(variables));
  std::ranges::partial_sort(variables, last, {}, order);
  return {variables.begin(), last};
}

}  // namespace

std::optional<Verdict> test_closed_asymptote(Evaluator& evaluator, const Point& point,
                                             const Vector& scale) {
  if (evaluator.traits().is_fit || evaluator.traits().quadratic) return std::nullopt;
  for (const Index variable : weak_variables(evaluator, point, scale)) {
    if (auto verdict = AxisSection(evaluator, point, variable).test()) return verdict;
  }
  return std::nullopt;
}

}  // namespace talweg
