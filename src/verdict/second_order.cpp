#include "verdict/second_order.hpp"

#include <algorithm>

#include "verdict/escape.hpp"
#include "verdict/evident.hpp"
#include "verdict/mixtures.hpp"
#include "verdict/probe.hpp"
#include "verdict/valley.hpp"

namespace talweg {
namespace {

using Kind = Verdict::Kind;
using Finding = Probe::Finding;

class CurvatureTest {
 public:
  CurvatureTest(const LocalModel& local, Kind stationary)
      : local_(local),
        evaluator_(local.evaluator),
        point_(local.point),
        model_(local.model),
        prober_(evaluator_, point_, model_),
        found_{stationary} {}

  CurvatureFindings run() {
    probe_weak_directions();
    if (model_.first_positive() > 0 && model_.curvatures(0) < -model_.resolution)
      probe_negative(model_.directions.col(0));
    probe_positive_directions();
    if (!found_.lower && !point_.has(Need::hessian)) probe_residual_curvature();
    if (!found_.lower) probe_between_kinks();
    if (found_.kind == Kind::minimum) look_for_ring();
    if (found_.kind == Kind::not_unique) {
      if (const auto lost = variable_lost_in_rounding(local_)) found_ = {Kind::levels_off, *lost};
    }
    if (found_.is_minimum()) {
      if (const auto lost = variable_lost_in_noise(local_)) found_ = {Kind::levels_off, *lost};
    }
    return {std::move(found_), met_kink_};
  }

 private:
  Finding record(Probe probe) {
    met_kink_ |= probe.met_kink;
    if (probe.finding == Finding::lower && !found_.lower)
      found_ = {.kind = Kind::saddle, .lower = std::move(probe.point)};
    if (probe.met_kink && probe.met_edge && found_.is_minimum()) found_ = {Kind::edge};
    return probe.finding;
  }

  /// Those without clearly positive curvature.
  void probe_weak_directions() {
    constexpr Index kMostProbed = 16;  // The mixtures stand in for the rest.
    const Index size = point_.x.size();
    const Index first_positive = model_.first_positive();
    const Index insensitive = std::ssize(model_.insensitive);
    Matrix weak(size, insensitive + first_positive);
    for (Index k = 0; k < insensitive; ++k) {
      const Index variable = model_.insensitive[k];
      weak.col(k) = Vector::Unit(size, variable) / model_.scale(variable);
    }
    weak.rightCols(first_positive) = model_.directions.leftCols(first_positive);

    const Vector downhill = -weak * (weak.transpose() * point_.gradient);
    if (first_positive > 1 && !downhill.isZero(0)) record(prober_.scan(downhill, first_positive));
    for (Index k = 0; k < std::min(weak.cols(), kMostProbed) && !found_.lower; ++k)
      probe_weak(weak.col(k), first_positive, /*is_insensitive=*/k < insensitive);
    if (weak.cols() > 1) probe_mixtures(weak, first_positive);
  }

  void probe_weak(const Vector& direction, Index first_minimized, bool is_insensitive) {
    const Vector downhill = point_.gradient.dot(direction) > 0 ? -direction : direction;
    const Finding ahead = record(prober_.scan(downhill, first_minimized));
    if (found_.lower) return;
    const Finding behind = record(prober_.scan(-downhill, first_minimized));
    if (found_.lower) return;

    const bool never_rises = ahead != Finding::rises && behind != Finding::rises;
    const bool has_open_end = ahead == Finding::flat || behind == Finding::flat;
    if (never_rises && has_open_end && is_insensitive) {
      record(prober_.look_far(direction));
      record(prober_.look_far(-direction));
      if (found_.lower) return;
    }
    if (never_rises && has_open_end && !evaluator_.traits().has_factor) {
      record(prober_.look_between(direction));
      record(prober_.look_between(-direction));
      if (found_.lower) return;
    }
    // A straight probe leaves a curved valley both ways, unless it is too wide to be left at all.
    // The level valley of a linear predictor's redundant columns is straight.
    const bool is_straight = never_rises && evaluator_.traits().has_linear_predictor;
    if (!is_insensitive && !is_straight && never_rises == has_open_end) check_valley(direction);
    if (found_.lower || !found_.is_minimum()) return;

    const LevelDirection level{.direction = direction,
                               .is_level_both_ways = never_rises,
                               .is_insensitive = is_insensitive,
                               .curvature = sure_curvature(direction),
                               .met_kink = met_kink_ && evaluator_.traits().may_have_kinks};
    if (never_rises || has_open_end) {
      found_ = interpret_level(local_, level);
    } else if (!is_insensitive && level.curvature == 0) {
      // Far out, the error of the direction itself makes it rise both ways.
      if (const auto runaway = runaway_variable(local_, level))
        found_ = {Kind::levels_off, *runaway};
    }
  }

  [[nodiscard]] double sure_curvature(const Vector& direction) const {
    if (!evaluator_.traits().has_hessian || !point_.has(Need::hessian)) return 0;
    const double length = length_of(model_.scale.cwiseProduct(direction));
    const double curvature = point_.hessian.quadratic_form(direction / length);
    return std::isfinite(curvature) && !may_be_flat(std::abs(curvature)) ? curvature : 0;
  }

  /// A direction with next to no curvature may be the tangent of a curved valley.
  void check_valley(const Vector& direction) {
    constexpr int kMostValleys = 2;  // Each takes several descents.
    if (!found_.is_minimum() || found_.kind == Kind::on_kink || model_.is_estimated) return;
    const std::vector<Index> variables = outbound_variables(local_, direction);
    if (variables.empty() || valleys_++ >= kMostValleys) return;
    if (std::optional<Point> lower = lower_farther_out(evaluator_, point_)) {
      found_ = {.lower = std::move(lower)};
      return;
    }
    const Box box = box_along(evaluator_, point_, model_.scale.cwiseProduct(direction).cwiseAbs());
    Evaluator along(evaluator_.objective(), box, evaluator_.monitor(), evaluator_.path());
    for (const Index variable : variables) {
      Verdict valley = test_valley(along, point_, direction, variable);
      if (valley.kind == Kind::minimum) continue;
      found_ = std::move(valley);
      return;
    }
  }

  /// Only the flattest direction is tried. A fit names its undetermined parameters instead.
  void look_for_ring() {
    const Objective::Traits& traits = evaluator_.traits();
    if (traits.is_fit || !traits.has_hessian || !traits.has_few_variables()) return;
    Vector tangent;
    if (!model_.insensitive.empty()) {
      tangent = Vector::Unit(point_.x.size(), model_.insensitive.front());
    } else if (model_.curvatures.size() > 1 && may_be_flat(model_.curvatures(0))) {
      tangent = model_.directions.col(0);
    } else {
      return;
    }
    Index variable = 0;
    model_.scale.cwiseProduct(tangent).cwiseAbs().maxCoeff(&variable);
    found_ = test_ring(evaluator_, point_, tangent, variable);
  }

  void probe_mixtures(Matrix axes, Index first_minimized) {
    for (const Vector& direction : mixed_directions(evaluator_, point_, std::move(axes))) {
      for (const double sign : {1, -1}) {
        // What points out of the box is reflected to point into it.
        const Vector allowed = evaluator_.box().unblocked(point_.x, sign * direction);
        if (!found_.lower) record(prober_.scan(2 * allowed - sign * direction, first_minimized));
      }
    }
  }

  /// A variable that is zero, or has never moved, may hide a term such as abs(x*y) from the
  /// Hessian.
  void probe_between_kinks() {
    if (!evaluator_.traits().may_have_kinks) return;
    const Path& path = evaluator_.path();
    const auto is_at_zero = point_.x.array().abs() <= kNoMove * path.travel().array();
    if (!is_at_zero.any() && path.has_left_start(point_.x)) return;

    // Of many variables, only those are mixed.
    std::vector<Index> mixed;
    for (Index i = 0; i < evaluator_.traits().border_size(); ++i) {
      const bool is_unmoved = path.travel()(i) <= kNoMove * std::abs(point_.x(i));
      if (evaluator_.traits().has_few_variables() || is_at_zero(i) || is_unmoved)
        mixed.push_back(i);
    }
    if (mixed.size() < 2 || std::ssize(mixed) > kFewUnknowns) return;
    Matrix axes = Matrix::Zero(point_.x.size(), std::ssize(mixed));
    for (Index k = 0; k < axes.cols(); ++k) axes(mixed[k], k) = 1 / model_.scale(mixed[k]);
    probe_mixtures(std::move(axes), model_.curvatures.size());
  }

  void probe_negative(const Vector& direction) {
    if (found_.lower || found_.kind == Kind::on_kink) return;
    record(prober_.look_near(direction));
    if (!found_.lower) record(prober_.look_near(-direction));
  }

  /// Positive curvature alone proves nothing next to an inflection, such as that of x^3, or a kink.
  void probe_positive_directions() {
    constexpr Index kMostProbed = 30;  // The weakest, which are the ones in doubt.
    if (evaluator_.traits().quadratic) return;
    const Index last = std::min(model_.curvatures.size(), model_.first_positive() + kMostProbed);
    for (Index k = model_.first_positive(); k < last && !found_.lower; ++k) probe_positive(k);
    if (last < evaluator_.traits().border_size()) probe_single_variables();
  }

  /// Scaling makes an asymptote in one variable as curved as any direction, so it may be among
  /// those that were not probed. Its own Newton step gives it away.
  void probe_single_variables() {
    constexpr int kMostProbed = 16;
    const Vector lengths = evaluator_.path().lengths(point_.x);
    int probed = 0;
    for (const Index i : evaluator_.free_variables(point_)) {
      if (i >= evaluator_.traits().border_size() || found_.lower || probed == kMostProbed) return;
      const double newton_step = std::abs(point_.gradient(i)) / model_.scale(i) / model_.scale(i);
      if (model_.is_estimated || newton_step <= kShortNewtonStep * lengths(i)) continue;
      ++probed;
      probe_weak(Vector::Unit(point_.x.size(), i) / model_.scale(i), model_.curvatures.size(),
                 /*is_insensitive=*/false);
    }
  }

  void probe_positive(Index k) {
    const Vector direction = model_.directions.col(k);
    const double curvature = model_.curvatures(k);
    const double newton_step = std::abs(model_.slopes(k)) / curvature;
    // Noise alone leaves a step of the root of its share.
    const double short_share =
        std::max(kShortNewtonStep, std::sqrt(evaluator_.objective().relative_noise()));
    const bool is_step_short = newton_step <= short_share * prober_.unit_length(direction);
    if (!is_step_short && found_.kind != Kind::on_kink)
      return probe_weak(direction, k + 1, /*is_insensitive=*/false);

    const Objective::Traits& traits = evaluator_.traits();
    if (!traits.expensive || !evaluator_.path().has_left_start(point_.x)) {
      record(prober_.confirm_rise(direction, curvature));
      if (!found_.lower) record(prober_.confirm_rise(-direction, curvature));
    }
    if (traits.has_hessian && may_be_flat(curvature)) check_valley(direction);
  }

  /// One bit off the floor of a curved valley, a flat direction shows false curvature, and more of
  /// it at the end of a long run outward. Guarded by TellsTermsThatMergeFarOutFromEqualMinima.
  [[nodiscard]] bool may_be_flat(double curvature) const {
    constexpr double kFalseCurvature = 1e6;
    constexpr double kFalseCurvatureFarOut = 1e9;
    constexpr double kFarOut = 1e6;  // Times the start.
    const bool is_far_out = evaluator_.path().largest_growth(point_.x).factor > kFarOut;
    return curvature < (is_far_out ? kFalseCurvatureFarOut : kFalseCurvature) * model_.resolution;
  }

  /// The Gauss-Newton model is never concave, so only the Hessian shows a saddle of a fit.
  void probe_residual_curvature() {
    const Objective::Traits& traits = evaluator_.traits();
    if (!traits.has_factor || traits.quadratic || rules_out_saddle(evaluator_, point_)) return;
    if (point_.value <= least_measurable(point_)) return;  // No loss is under zero.
    QuadraticModel exact;
    // Each direction takes a Jacobian. By differences, they may cost half as much as the descent.
    constexpr Index kLeastDirections = 10;
    const Index affordable = std::max<Index>(kLeastDirections, evaluator_.path().steps() / 2);
    if (traits.gradient_is_estimated && traits.size > affordable) {
      exact = krylov_model(evaluator_, point_, evaluator_.path().positive_lengths(point_.x),
                           affordable);
    } else if (traits.can_afford_hessian()) {
      const Point curved = evaluator_.evaluate(point_.x, Need::hessian);
      if (!curved.usable()) return;
      exact = decomposed_model(evaluator_, curved, model_.scale, evaluator_.free_variables(curved));
    } else {
      exact = krylov_model(evaluator_, point_);
    }
    if (exact.curvatures.size() == 0 || exact.curvatures(0) >= -exact.resolution) return;
    const Index none_minimized = model_.curvatures.size();
    record(prober_.scan(exact.directions.col(0), none_minimized));
    if (!found_.lower) record(prober_.scan(-exact.directions.col(0), none_minimized));
  }

  const LocalModel& local_;
  Evaluator& evaluator_;
  const Point& point_;
  const QuadraticModel& model_;
  Prober prober_;
  Verdict found_;
  bool met_kink_ = false;
  int valleys_ = 0;
};

}  // namespace

CurvatureFindings test_curvature(const LocalModel& local, Verdict::Kind stationary) {
  return CurvatureTest(local, stationary).run();
}

}  // namespace talweg
