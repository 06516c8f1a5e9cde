#include "verdict/thrifty.hpp"

#include <algorithm>

#include "support/random.hpp"
#include "verdict/chord_steps.hpp"
#include "verdict/evident.hpp"
#include "verdict/function_probe.hpp"

namespace talweg {
namespace {

class ThriftyVerdict {
  using Kind = Verdict::Kind;

 public:
  ThriftyVerdict(Evaluator& evaluator, FunctionObjective& function, Point point,
                 Strictness strictness)
      : evaluator_(evaluator),
        function_(function),
        point_(std::move(point)),
        model_(evaluator, function, point_),
        quadratic_(model_.quadratic),
        prober_(evaluator, point_, model_),
        may_move_(strictness != Strictness::brief) {}

  std::optional<Verdict> run() {
    std::optional<Verdict> verdict = judge();
    // What looks like a kink or a slope may be noise that the first measurement missed.
    if (!verdict && may_move_ && function_.bound_noise(point_))
      return Verdict{.lower = evaluator_.evaluate(point_.x, Need::gradient)};
    if (!verdict && model_.is_noisy) verdict = Verdict{Kind::sloping};
    if (!verdict) return std::nullopt;

    verdict->remaining = remaining_;
    if (quadratic_.is_estimated) verdict->directions_tried = quadratic_.curvatures.size();
    if (!verdict->is_minimum()) return verdict;
    if (model_.is_noisy) {
      verdict->noise = point_.noise;
      verdict->precision = model_.reach(least_measurable(point_));
    }
    verdict->refined = point_;
    return verdict;
  }

 private:
  /// Nothing if it cannot tell.
  std::optional<Verdict> judge() {
    const bool is_finite =
        point_.usable() && quadratic_.slopes.allFinite() && quadratic_.curvatures.allFinite();
    if (!is_finite || (!model_.is_smooth && !model_.is_noisy)) return std::nullopt;

    const ChordSteps steps = may_move_ ? take_chord_steps(evaluator_, model_, point_)
                                       : test_chord_step(evaluator_, model_, point_);
    remaining_ = steps.remaining;
    const bool is_at_rest = steps.end == ChordSteps::End::at_rest;
    if (steps.end == ChordSteps::End::lower) return Verdict{.lower = point_};
    if (may_move_ && prober_.step_along_weak_directions()) return go_on_from_probe(Kind::sloping);
    if (!is_at_rest && !may_move_) return Verdict{Kind::sloping};
    // Noise forces long differences, whose bias can predict a gain that values then refute.
    if (!is_at_rest && !model_.is_noisy) return std::nullopt;

    const bool can_tell = probe_doubtful_directions();
    if (prober_.lower()) return go_on_from_probe(Kind::saddle);
    if (!can_tell || (found_.kind == Kind::plateau && !model_.is_noisy)) return std::nullopt;
    if (!found_.is_minimum()) return found_;
    if (prober_.met_edge()) return Verdict{Kind::edge};
    if (model_.is_smooth && is_at_rest) return found_;
    // From here only a simplex can go on, and in more variables it stops short too often.
    constexpr Index kMostOnNoisyKink = 2;
    return Verdict{point_.x.size() <= kMostOnNoisyKink ? Kind::on_kink : Kind::sloping};
  }

  std::optional<Verdict> go_on_from_probe(Kind kind) {
    Point lower = evaluator_.extend(point_.x, *prober_.lower(), Need::value);
    evaluator_.complete(lower, Need::gradient);
    if (!lower.has(Need::gradient)) return std::nullopt;
    return Verdict{.kind = kind, .lower = std::move(lower)};
  }

  /// Says whether so few probes can settle the matter.
  bool probe_doubtful_directions() {
    constexpr Index kMostProbed = 8;  // A rigid body has six ways to move.
    constexpr double kWeak = 10;      // Times the resolution.
    const Vector& curvatures = quadratic_.curvatures;
    if (!quadratic_.is_empty() && curvatures(0) < -quadratic_.resolution &&
        prober_.probe(quadratic_.directions.col(0), -curvatures(0)) == LineShape::lower)
      return true;
    const Index weak = (curvatures.array() <= kWeak * quadratic_.resolution).count();
    const bool is_plain = quadratic_.insensitive.empty() && (weak == 0 || may_be_symmetry(weak));
    if (!is_plain && !model_.is_noisy) return false;

    for (Index k = 0; k < std::min(weak, kMostProbed); ++k)
      check_weak(quadratic_.directions.col(k), std::max(k + 1, quadratic_.first_positive()));
    if (weak > 1 && model_.is_noisy) {
      const auto basis = quadratic_.directions.leftCols(weak);
      check_weak(-basis * (basis.transpose() * point_.gradient), weak);
    }
    for (Index k = 0; k < std::min(std::ssize(quadratic_.insensitive), kMostProbed); ++k)
      check(Vector::Unit(point_.x.size(), quadratic_.insensitive[k]), 0);
    // So far only the model says that the others rise, so the weakest of them is checked too.
    if (weak < curvatures.size()) check(quadratic_.directions.col(weak), curvatures(weak));
    if (function_.brings_gradient()) check_random_direction(weak);
    // On an asymptote or an inflection, Newton's step stays a fair share of its variable.
    const Eigen::ArrayXd step = quadratic_.newton_step(point_.gradient);
    check((step.abs() > kShortNewtonStep * model_.sizes.array()).select(step, 0), 0);

    if (found_.kind == Kind::not_unique && !prober_.has_seen_rise()) found_.kind = Kind::plateau;
    return true;
  }

  /// A gradient that the user wrote may be wrong in any direction, and only values can show it.
  void check_random_direction(Index first) {
    Random random(0);
    Vector direction = Vector::Zero(point_.x.size());
    for (Index k = first; k < quadratic_.curvatures.size(); ++k)
      direction +=
          random.normal() / std::sqrt(quadratic_.curvatures(k)) * quadratic_.directions.col(k);
    // Each part has a curvature of about 1.
    check(direction, static_cast<double>(quadratic_.curvatures.size() - first));
  }

  void check(const Vector& direction, double curvature) {
    if (!prober_.lower() && !direction.isZero(0))
      record(prober_.probe(direction, curvature), direction);
  }

  void check_weak(const Vector& direction, Index first_strong) {
    if (!prober_.lower() && !direction.isZero(0))
      record(prober_.probe_weak(direction, first_strong), direction);
  }

  void record(LineShape line, const Vector& direction) {
    if (line == LineShape::enclosed || line == LineShape::lower || found_.kind == Kind::plateau)
      return;
    direction.cwiseQuotient(model_.sizes).cwiseAbs().maxCoeff(&found_.variable);
    found_.kind = line == LineShape::level ? Kind::not_unique : Kind::plateau;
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

  Evaluator& evaluator_;
  FunctionObjective& function_;
  Point point_;
  FunctionModel model_;
  const QuadraticModel& quadratic_;
  FunctionProber prober_;
  bool may_move_;
  Verdict found_{Kind::minimum};
  double remaining_ = kNaN;
};

}  // namespace

std::optional<Verdict> judge_thriftily(Evaluator& evaluator, FunctionObjective& function,
                                       const Point& point, Strictness strictness) {
  return ThriftyVerdict(evaluator, function, point, strictness).run();
}

}  // namespace talweg
