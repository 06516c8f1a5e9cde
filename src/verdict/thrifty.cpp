#include "verdict/thrifty.hpp"

#include <algorithm>
#include <ranges>

#include "verdict/evident.hpp"
#include "verdict/function_model.hpp"

namespace talweg {
namespace {

/// What the values show along a line through the point.
enum class Line { lower, enclosed, level, open_at_one_end };

class ThriftyVerdict {
  using Kind = Verdict::Kind;

 public:
  ThriftyVerdict(Evaluator& evaluator, FunctionObjective& function, Point point)
      : evaluator_(evaluator),
        function_(function),
        point_(std::move(point)),
        model_(evaluator, function, point_),
        quadratic_(model_.quadratic) {}

  std::optional<Verdict> run(Strictness strictness) {
    may_move_ = strictness != Strictness::brief;
    std::optional<Verdict> verdict = judge();
    // What looks like a kink or a slope may be noise that the first measurement missed.
    if (!verdict && may_move_ && function_.bound_noise(point_))
      return Verdict{.lower = evaluator_.evaluate(point_.x, Need::gradient)};
    if (!verdict && model_.is_noisy) verdict = Verdict{Kind::sloping};
    if (!verdict) return std::nullopt;

    verdict->remaining = remaining_;
    if (quadratic_.is_estimated) verdict->directions_tried = quadratic_.curvatures.size();
    if (verdict->is_minimum()) {
      if (model_.is_noisy) {
        verdict->noise = point_.noise;
        verdict->precision = precision();
      }
      verdict->refined = std::move(point_);
    }
    return verdict;
  }

 private:
  std::optional<Verdict> judge() {
    if (!point_.usable() || !quadratic_.slopes.allFinite() || !quadratic_.curvatures.allFinite() ||
        (!model_.is_smooth && !model_.is_noisy))
      return std::nullopt;
    const bool is_stationary = take_newton_steps();
    if (lower_) return Verdict{.lower = std::move(lower_)};
    if (may_move_ && step_along_weak_directions()) return Verdict{.lower = std::move(lower_)};
    if (!is_stationary && !may_move_) return Verdict{Kind::sloping};
    // Noise forces long differences, whose bias can predict a gain that values then refute.
    if (!is_stationary && !model_.is_noisy) return std::nullopt;
    std::optional<Verdict> verdict = probe_doubtful_directions();
    if (lower_) {
      lower_ = evaluator_.extend(point_.x, std::move(*lower_), Need::value);
      evaluator_.complete(*lower_, Need::gradient);
      if (!lower_->has(Need::gradient)) return std::nullopt;
      return Verdict{.kind = Kind::saddle, .lower = std::move(lower_)};
    }
    // With noise on a kink only a simplex can go on, and in more variables it stops short too
    // often.
    constexpr Index kMostOnNoisyKink = 5;
    if (verdict && verdict->is_minimum() && !(model_.is_smooth && is_stationary))
      verdict->kind = point_.x.size() <= kMostOnNoisyKink ? Kind::on_kink : Kind::sloping;
    if (verdict && verdict->is_minimum() && met_edge_) verdict->kind = Kind::edge;
    return verdict;
  }

  [[nodiscard]] bool is_within(const Vector& step, double share) const {
    return (step.array().abs() <= share * model_.sizes.array()).all();
  }

  /// With the one model for all of them (the chord method). Says whether they came to rest.
  bool take_newton_steps() {
    constexpr int kMostSteps = 6;
    const Point first = point_;
    const std::vector<Index> free = evaluator_.free_variables(first);
    const double tolerance = evaluator_.traits().tolerance;
    for (int i = 0; i < kMostSteps; ++i) {
      const Vector step = quadratic_.newton_step(point_.gradient);
      remaining_ = -point_.gradient.dot(step) / 2;
      const bool is_hidden = remaining_ <= least_measurable(point_);
      const bool is_last_digit = is_hidden && is_within(step, tolerance);
      if (is_last_digit || (model_.is_noisy && remaining_ <= point_.noise / 4)) return true;
      // The sixteenth digit of the descent: a flat minimum, as of x^4, is neared only slowly.
      const bool is_negligible = is_within(step, kShortNewtonStep) &&
                                 remaining_ <= kEpsilon * evaluator_.path().drop_to(point_);
      if (!may_move_) return is_hidden || (is_negligible && is_within(step, tolerance));

      // Where values cannot show a gain, a gradient of half the length still does.
      Point trial = evaluator_.evaluate(point_.x + step, Need::gradient);
      const bool is_flatter = trial.usable() && !clearly_lower(first, trial) &&
                              quadratic_.decrement(trial.gradient) < remaining_ / 4;
      if (!is_flatter && (is_hidden || (is_negligible && i > 0))) return true;
      if (!is_flatter && !clearly_lower(trial, point_)) break;
      point_ = std::move(trial);
      if (!is_flatter || evaluator_.free_variables(point_) != free) break;
      // A model on some directions says nothing of the gradient that is left in the others.
      if (is_within(step, tolerance) || (quadratic_.is_estimated && is_hidden)) return true;
      if (quadratic_.is_estimated || has_left_model(first)) break;
    }
    if (clearly_lower(point_, first)) lower_ = point_;
    // Values have refuted the gain. If it was so slight, the noise is only a little underrated.
    return !lower_ && remaining_ <= kWellAboveNoise * least_measurable(point_);
  }

  /// Curvature under the resolution is often right all the same, and a value can tell.
  bool step_along_weak_directions() {
    const Index weak = quadratic_.first_positive();
    const auto basis = quadratic_.directions.leftCols(weak);
    const Eigen::ArrayXd curvatures = quadratic_.curvatures.head(weak).array().abs();
    const Eigen::ArrayXd slopes = basis.transpose() * point_.gradient;
    const Vector step = -basis * (curvatures > 0).select(slopes / curvatures, 0).matrix();
    if (!(-point_.gradient.dot(step) > least_measurable(point_))) return false;
    const double share = std::min(1.0, model_.unit_length(step));
    if (!is_lower(floor_near(point_.x + share * step, weak))) return false;
    if (share < 1) lower_ = evaluator_.extend(point_.x, std::move(*lower_), Need::value);
    evaluator_.complete(*lower_, Need::gradient);
    if (!lower_->has(Need::gradient)) lower_.reset();
    return lower_.has_value();
  }

  [[nodiscard]] bool has_left_model(const Point& first) const {
    constexpr double kFarAboveNoise = 1000;  // Differences span a rise of some hundreds.
    constexpr double kNear = 1e-3;           // The curvature then changes in its third digit.
    return first.value - point_.value > kFarAboveNoise * point_.noise &&
           !is_within(point_.x - first.x, std::max(kNear, evaluator_.traits().tolerance));
  }

  std::optional<Verdict> probe_doubtful_directions() {
    constexpr Index kMostWeak = 8;  // A rigid body has six ways to move.
    constexpr double kWeak = 10;    // Times the resolution.
    if (!quadratic_.is_empty() && quadratic_.curvatures(0) < -quadratic_.resolution) {
      probe(quadratic_.directions.col(0), -quadratic_.curvatures(0));
      if (lower_) return std::nullopt;
    }
    if (!quadratic_.insensitive.empty() && !model_.is_noisy) return std::nullopt;
    const Index count = quadratic_.curvatures.size();
    const Index weak = (quadratic_.curvatures.array() <= kWeak * quadratic_.resolution).count();
    if (weak > 0 && !model_.is_noisy && !may_be_symmetry(weak)) return std::nullopt;

    Verdict verdict{Kind::minimum};
    const auto note = [&](Line line, const Vector& direction) {
      if (line == Line::enclosed || line == Line::lower || verdict.kind == Kind::plateau) return;
      direction.cwiseQuotient(model_.sizes).cwiseAbs().maxCoeff(&verdict.variable);
      verdict.kind = line == Line::level ? Kind::not_unique : Kind::plateau;
    };
    // The weakest direction with curvature is checked too, since no probe has yet seen a rise.
    for (Index k = 0; k < std::min({count, weak + 1, kMostWeak}) && !lower_; ++k) {
      const Vector direction = quadratic_.directions.col(k);
      const Index first_strong = std::max(k + 1, quadratic_.first_positive());
      note(k < weak ? probe_weak(direction, first_strong)
                    : probe(direction, quadratic_.curvatures(k)),
           direction);
    }
    if (weak > 1 && model_.is_noisy && !lower_) {
      const auto basis = quadratic_.directions.leftCols(weak);
      const Vector downhill = -basis * (basis.transpose() * point_.gradient);
      if (!downhill.isZero(0)) note(follow_valley(downhill, weak), downhill);
    }
    for (const Index i : quadratic_.insensitive | std::views::take(kMostWeak)) {
      const Vector axis = Vector::Unit(point_.x.size(), i);
      if (!lower_) note(probe(axis, 0), axis);
    }
    // On an asymptote or an inflection, Newton's step stays a fair share of its variable.
    const Vector step = quadratic_.newton_step(point_.gradient);
    const Vector long_part =
        (step.array().abs() > kShortNewtonStep * model_.sizes.array()).select(step, 0);
    if (!lower_ && !long_part.isZero(0)) note(probe(long_part, 0), long_part);

    const bool is_all_level = verdict.kind == Kind::not_unique && !has_seen_rise_;
    if (is_all_level && weak == count) verdict.kind = Kind::plateau;
    return verdict.kind == Kind::plateau && !model_.is_noisy ? std::nullopt
                                                             : std::optional(verdict);
  }

  /// A symmetry leaves no slope along its flat directions, and gives no variable a reason to run
  /// off. One that never moved may hide a term such as x*y*z.
  [[nodiscard]] bool may_be_symmetry(Index weak) const {
    constexpr double kRunOut = 10;    // Times the start, which is usually of the right order.
    constexpr double kNoSlope = 1e6;  // Times the noise: the error of a slope by differences.
    const Path& path = evaluator_.path();
    const double typical = path.start().isZero(0) ? 1 : root_mean_square(path.start().array());
    const Vector first_sizes = path.start().cwiseAbs().cwiseMax(std::min(typical, 1.0));
    if (!path.has_left_start(point_.x) ||
        (point_.x.array().abs() > kRunOut * first_sizes.array()).any())
      return false;
    const double least =
        std::max(kNoSlope * point_.noise, evaluator_.traits().tolerance * path.drop_to(point_));
    for (Index k = 0; k < weak; ++k) {
      const Vector direction = quadratic_.directions.col(k);
      if (std::abs(point_.gradient.dot(direction)) * model_.unit_length(direction) > least)
        return false;
    }
    return true;
  }

  /// Goes out both ways, from where the curvature predicts a clear rise. It goes no farther than
  /// the variables' own sizes, where the function may well fail.
  Line probe(const Vector& direction, double curvature) {
    constexpr double kClearRise = 100;  // Times the noise.
    constexpr double kFirstIfFlat = 1e-2;
    constexpr double kGrowth = 10;
    const double farthest = model_.unit_length(direction);
    double distance = kFirstIfFlat * farthest;
    if (curvature > 0) {
      // Past an inflection, which is two Newton steps away.
      const double past = kGrowth * std::abs(point_.gradient.dot(direction)) / curvature;
      const double clear = std::sqrt(2 * kClearRise * point_.noise / curvature);
      distance = std::max({clear, past, kEightDigits * farthest});
    }
    bool is_first = true;
    for (;; distance *= kGrowth, is_first = false) {
      const Vector step = std::min(distance, farthest) * direction;
      const Point ahead = evaluator_.evaluate(point_.x + step, Need::value);
      const Point behind = evaluator_.evaluate(point_.x - step, Need::value);
      if (is_lower(ahead) || is_lower(behind)) return Line::lower;
      met_edge_ |= is_first && model_.is_noisy && !(ahead.usable() && behind.usable());
      const int ends = (ends_line(ahead, step) ? 1 : 0) + (ends_line(behind, -step) ? 1 : 0);
      has_seen_rise_ |= ends > 0;
      if (ends == 2) return has_lower_vertex(step, ahead, behind) ? Line::lower : Line::enclosed;
      if (distance >= farthest) return ends == 0 ? Line::level : Line::open_at_one_end;
    }
  }

  Line probe_weak(const Vector& direction, Index first_strong) {
    if (model_.is_noisy) return follow_valley(direction, first_strong);
    const Line line = probe(direction, 0);
    if (line != Line::enclosed) return line;
    // A valley that bends may fall in the fourth order, as where a mixture's parts are equal.
    constexpr double kRoundTheBend = 0.05;  // Of the variables' sizes.
    const Vector step = kRoundTheBend * model_.unit_length(direction) * direction;
    const auto falls = [&](const Vector& x) { return is_lower(floor_near(x, first_strong, 1)); };
    return falls(point_.x + step) || falls(point_.x - step) ? Line::lower : line;
  }

  /// Noise leaves a weak direction so far off that a straight line soon climbs the valley's side.
  /// So each point is brought down to the floor, which then gives the direction of the next.
  Line follow_valley(const Vector& direction, Index first_strong) {
    constexpr double kFirst = 1e-2;   // Of the variables' sizes.
    constexpr double kGrowth = 3;     // It cannot step over a dip that is well above the noise.
    constexpr int kMostStrides = 20;  // They cover nine decades.
    int ends = 0;
    for (const double side : {1, -1}) {
      Vector step = side * kFirst * model_.unit_length(direction) * direction;
      for (int stride = 0; stride < kMostStrides; ++stride) {
        const Point floor = floor_near(point_.x + step, first_strong);
        if (lower_ && !(floor.value < lower_->value)) break;
        if (!is_lower(floor) && ends_line(floor, step)) {
          ++ends;
          break;
        }
        step = kGrowth * (floor.x - point_.x);
      }
      if (lower_) return Line::lower;
    }
    has_seen_rise_ |= ends > 0;
    return ends == 2 ? Line::enclosed : ends == 0 ? Line::level : Line::open_at_one_end;
  }

  Point floor_near(const Vector& x, Index first_strong, int most_corrections = 3) {
    Point floor = evaluator_.evaluate(x, Need::value);
    for (int i = 0; i < most_corrections && floor.usable() && clearly_lower(point_, floor); ++i) {
      evaluator_.complete(floor, Need::gradient);
      if (!floor.has(Need::gradient)) break;
      const Vector correction = quadratic_.newton_step(floor.gradient, first_strong);
      Point corrected = evaluator_.evaluate(floor.x + correction, Need::value);
      if (!clearly_lower(corrected, floor)) break;
      floor = std::move(corrected);
    }
    return floor;
  }

  [[nodiscard]] bool ends_line(const Point& end, const Vector& step) const {
    return !end.usable() || clearly_lower(point_, end) || evaluator_.box().room(point_.x, step) < 1;
  }

  /// Of the parabola through the point and the two ends.
  bool has_lower_vertex(const Vector& step, const Point& ahead, const Point& behind) {
    const double bend = ahead.value + behind.value - 2 * point_.value;
    const double tilt = (behind.value - ahead.value) / 2;
    return tilt * tilt / (2 * bend) > least_measurable(point_) &&
           is_lower(evaluator_.evaluate(point_.x + tilt / bend * step, Need::value));
  }

  /// A gain is not worth going on for if it is within the tolerance of the variables, or is near
  /// and in the sixteenth digit of the descent.
  bool is_lower(const Point& other) {
    constexpr double kNear = 1e-2;  // Where x^8 has fallen by that much.
    const Vector move = other.x - point_.x;
    const bool is_negligible =
        is_within(move, evaluator_.traits().tolerance) ||
        (is_within(move, kNear) &&
         point_.value - other.value <= kEpsilon * evaluator_.path().drop_to(point_));
    if (clearly_lower(other, point_) && !is_negligible) lower_ = other;
    return lower_.has_value();
  }

  /// How far each variable can move before the rise is clear of the noise.
  [[nodiscard]] Vector precision() const {
    const Index first = quadratic_.first_positive();
    const Index count = quadratic_.curvatures.size() - first;
    const Vector reach =
        2 * least_measurable(point_) * quadratic_.curvatures.tail(count).cwiseInverse();
    return (quadratic_.directions.rightCols(count).cwiseAbs2() * reach).cwiseSqrt();
  }

  Evaluator& evaluator_;
  FunctionObjective& function_;
  Point point_;
  FunctionModel model_;
  const QuadraticModel& quadratic_;
  std::optional<Point> lower_;
  double remaining_ = kNaN;
  bool may_move_ = true;
  bool has_seen_rise_ = false;
  bool met_edge_ = false;
};

}  // namespace

std::optional<Verdict> judge_thriftily(Evaluator& evaluator, FunctionObjective& function,
                                       const Point& point, Strictness strictness) {
  return ThriftyVerdict(evaluator, function, point).run(strictness);
}

}  // namespace talweg
