// A minimum must pass two tests.
//   Stationary: Newton's step is negligible, or is beyond what the arithmetic resolves; on a kink,
//     the nearby gradients cancel.
//   Enclosed: the objective rises along every principal direction, or stays level both ways.
#include "verdict/verdict.hpp"

#include <algorithm>

#include "solve/quadratic_model.hpp"
#include "support/random.hpp"
#include "verdict/evident.hpp"
#include "verdict/kinks.hpp"
#include "verdict/probe.hpp"
#include "verdict/valley.hpp"

namespace talweg {
namespace {

using Kind = Verdict::Kind;
using Finding = Probe::Finding;

class Judge {
 public:
  Judge(Evaluator& evaluator, Point point, Strictness strictness)
      : evaluator_(evaluator), point_(std::move(point)), strictness_(strictness) {}

  Verdict run() {
    const Objective::Traits& traits = evaluator_.traits();
    build_model(traits.has_factor ? Need::factor : Need::hessian);
    if (!model_.scale.allFinite() || !model_.slopes.allFinite()) return {Kind::sloping};
    const bool concave = (model_.curvatures.array() < -model_.resolution).any();
    const double remaining = concave ? kNaN : model_.decrement(point_.gradient);

    Verdict verdict = test_stationary();
    // Gauss-Newton misses curvature that comes from large residuals.
    const bool unexplained = verdict.kind == Kind::sloping && !verdict.lower && !is_brief();
    if (unexplained && traits.has_factor && traits.can_afford_hessian()) {
      build_model(Need::hessian);
      verdict = test_stationary();
    }
    if (verdict.kind == Kind::sloping && !verdict.lower && !is_brief()) verdict = test_on_kink();
    if (verdict.is_minimum()) verdict = test_enclosed(verdict.kind);
    if (verdict.lower) verdict.lower = evaluator_.extend(point_.x, *verdict.lower, Need::gradient);
    verdict.remaining = remaining;
    return verdict;
  }

 private:
  [[nodiscard]] bool is_brief() const { return strictness_ == Strictness::brief; }

  void build_model(Need curvature) {
    if (curvature == Need::hessian && !evaluator_.traits().can_afford_hessian()) {
      model_ = krylov_model(evaluator_, point_);
      return;
    }
    evaluator_.complete(point_, curvature);
    if (!point_.has(curvature)) {
      model_ = krylov_model(evaluator_, point_);
      return;
    }
    if (curvature == Need::factor) {
      point_.hessian = {};
      evaluator_.path().size_variables_held_at_zero(point_);
    }
    model_ = decomposed_model(evaluator_, point_, natural_scale(evaluator_, point_),
                              evaluator_.free_variables(point_));
  }

  [[nodiscard]] bool is_within(const Vector& step, double fraction) const {
    return (step.array().abs() <= fraction * evaluator_.path().lengths(point_.x).array()).all();
  }

  Verdict test_stationary() {
    const Vector step = model_.newton_step(point_.gradient);
    const double decrement = -point_.gradient.dot(step) / 2;
    const bool unmeasurable = decrement <= 4 * point_.noise;
    const bool trifling = unmeasurable || decrement <= 1e-16 * evaluator_.path().drop_to(point_);
    if (decrement <= evaluator_.objective().negligible_decrease(point_) ||
        evaluator_.path().is_rounding(step, point_.x) ||
        (strictness_ != Strictness::last_digit && trifling && is_within(step, 1e-8))) {
      return {Kind::minimum};
    }

    Point trial = evaluator_.evaluate(point_.x + step, Need::gradient);
    const bool flatter = trial.usable() && !clearly_lower(point_, trial) &&
                         model_.decrement(trial.gradient) < decrement / 4;
    if (flatter || clearly_lower(trial, point_)) return {.lower = std::move(trial)};
    if (unmeasurable) return {Kind::minimum};
    for (double t = 0.25; !is_brief() && t > 1e-9 && t * decrement > point_.noise; t /= 4) {
      trial = evaluator_.evaluate(point_.x + t * step, Need::gradient);
      if (clearly_lower(trial, point_)) return {.lower = std::move(trial)};
    }
    return {Kind::sloping};
  }

  Verdict test_on_kink() {
    if (evaluator_.traits().may_have_kinks && model_.first_positive() == 0 &&
        !model_.has_blocks() && model_.curvatures.size() > 0) {
      KinkTest test = test_kink_with_curvature(evaluator_, point_, model_);
      if (test.lower) return {.lower = std::move(test.lower)};
      if (test.stationary) return {Kind::on_kink};
    }
    bool met_edge = false;
    for (const double radius : {1e-12, 1e-9, 1e-7}) {
      if (strictness_ != Strictness::last_digit && radius < 1e-9) continue;
      KinkTest test = test_kink(evaluator_, point_, radius);
      if (test.lower) return {.lower = std::move(test.lower)};
      if (test.stationary)
        return {evaluator_.traits().may_have_kinks ? Kind::on_kink : Kind::minimum};
      met_edge |= test.met_edge;
    }
    return {met_edge ? Kind::edge : Kind::sloping};
  }

  /// Probes every direction. The first lower point ends the test; otherwise the gravest finding
  /// stands.
  Verdict test_enclosed(Kind stationary) {
    constexpr Index kMostWeakProbes = 16;
    constexpr Index kMostFirmProbes = 30;
    found_ = {stationary};
    Prober prober(evaluator_, point_, model_);
    const Index size = point_.x.size();
    const Index first_firm = model_.first_positive();

    Matrix weak(size, std::ssize(model_.dead) + first_firm);
    for (Index k = 0; k < std::ssize(model_.dead); ++k) {
      weak.col(k) = Vector::Unit(size, model_.dead[k]) / model_.scale(model_.dead[k]);
    }
    weak.rightCols(first_firm) = model_.directions.leftCols(first_firm);

    const Vector weak_downhill = -weak * (weak.transpose() * point_.gradient);
    if (first_firm > 1 && !weak_downhill.isZero(0)) note(prober.walk(weak_downhill, first_firm));
    for (Index k = 0; k < std::min(weak.cols(), kMostWeakProbes) && !found_.lower; ++k) {
      probe_weak(prober, weak.col(k), first_firm, k < std::ssize(model_.dead));
    }
    if (weak.cols() > 1) probe_mixtures(prober, weak, first_firm);
    if (first_firm > 0 && model_.curvatures(0) < -model_.resolution) {
      probe_negative(prober, model_.directions.col(0));
    }
    const Index last = std::min(model_.curvatures.size(), first_firm + kMostFirmProbes);
    for (Index k = first_firm; k < last && !found_.lower; ++k) probe_firm(prober, k);
    if (!found_.lower && !point_.has(Need::hessian)) probe_residual_curvature(prober);
    if (!found_.lower) probe_between_kinks(prober);

    if (!found_.lower && broke_promise_ && stationary != Kind::on_kink &&
        evaluator_.traits().may_have_kinks) {
      Verdict kink = is_brief() ? Verdict{Kind::sloping} : test_on_kink();
      if (!kink.is_minimum() || found_.kind == Kind::minimum) return kink;
    }
    return std::move(found_);
  }

  Finding note(Probe probe) {
    broke_promise_ |= probe.broke_promise;
    if (probe.finding == Finding::lower && !found_.lower) {
      found_ = {.kind = Kind::saddle, .lower = std::move(probe.point)};
    }
    if (probe.broke_promise && probe.met_edge && found_.is_minimum()) found_ = {Kind::edge};
    return probe.finding;
  }

  void probe_weak(Prober& prober, const Vector& direction, Index first_stiff, bool dead) {
    const Vector downhill = point_.gradient.dot(direction) > 0 ? -direction : direction;
    const Finding ahead = note(prober.walk(downhill, first_stiff));
    if (found_.lower) return;
    const Finding behind = note(prober.walk(-downhill, first_stiff));
    if (found_.lower) return;

    const bool level = ahead != Finding::rises && behind != Finding::rises;
    const bool open = ahead == Finding::flat || behind == Finding::flat;
    if (level && open && dead) {
      note(prober.glance(direction, false));
      note(prober.glance(-direction, false));
      if (found_.lower) return;
    }
    if (!dead && level == open) follow_valley(direction);
    if ((!level && !open) || found_.lower) return;

    Kind kind = Kind::not_unique;
    const bool artefact = dead && evaluator_.objective().saturates_at(point_.x);
    const bool hinge = dead || (broke_promise_ && evaluator_.traits().may_have_kinks);
    Index variable = 0;
    model_.scale.cwiseProduct(direction).cwiseAbs().maxCoeff(&variable);
    if (level) {
      if (artefact) kind = Kind::plateau;
      // So far out, rounding makes an asymptote level both ways.
      const auto [runner, growth] = evaluator_.path().largest_growth(point_.x);
      const bool involved = std::abs(direction(runner)) * model_.scale(runner) > 0.1;
      if (growth > 1e9 && involved && evaluator_.path().start()(runner) != 0 &&
          !evaluator_.traits().quadratic) {
        kind = Kind::levels_off;
        variable = runner;
      }
    } else if (artefact || !hinge || evaluator_.traits().has_factor) {
      // Level one way only. The floor of a hinge, such as max(x, 0), is a true minimum, but a
      // model whose parameter no longer reaches the data has not been fitted.
      const bool ran_here = evaluator_.path().travel()(variable) > 0 && (artefact || !hinge);
      // A start that fits exactly is a minimum, even if its level set ends at a pole.
      const bool exact =
          evaluator_.traits().has_factor && !dead && point_.value <= 4 * point_.noise;
      kind = ran_here ? Kind::levels_off : (exact ? Kind::not_unique : Kind::plateau);
    }
    if (found_.is_minimum()) found_ = {kind, variable};
  }

  /// A direction with next to no curvature may be the tangent of a curved valley.
  void follow_valley(const Vector& direction) {
    constexpr int kMostValleys = 2;
    if (!found_.is_minimum() || !evaluator_.traits().has_few_coupled() ||
        found_.kind == Kind::on_kink)
      return;
    const Eigen::ArrayXd share = model_.scale.cwiseProduct(direction).array().abs();
    const Eigen::ArrayXd size = point_.x.array().abs();
    const Eigen::ArrayXd growth = (evaluator_.path().start().array() != 0)
                                      .select(size / evaluator_.path().start().array().abs(), 1000);
    // Only a variable that is about as large as it has ever been can be on its way out.
    const auto outbound =
        share > 0.1 * share.maxCoeff() && size > evaluator_.path().travel().array() / 4;
    Index variable = 0;
    if (!(outbound.select(growth, 0).maxCoeff(&variable) > 0) || valleys_++ >= kMostValleys) return;
    Verdict valley = test_valley(evaluator_, point_, direction, variable);
    if (valley.kind != Kind::minimum) found_ = std::move(valley);
  }

  /// Shortens the axes until the objective rises equally along them, so that units do not matter.
  /// Two steps along each give the power of its rise.
  Matrix balanced(Matrix axes) {
    constexpr Index kMostAxes = 16;
    const auto rise = [&](const Vector& step) {
      return evaluator_.evaluate(evaluator_.box().project(point_.x + step), Need::value).value -
             point_.value;
    };
    Vector rises = Vector::Constant(std::min(axes.cols(), kMostAxes), kInfinity);
    Vector powers(rises.size());
    for (Index k = 0; k < rises.size(); ++k) {
      const double near = rise(axes.col(k));
      powers(k) = std::log2(rise(2 * axes.col(k)) / near);
      if (near > 100 * point_.noise && powers(k) > 0.4 && powers(k) < 20) rises(k) = near;
    }
    for (Index k = 0; k < rises.size(); ++k) {
      if (rises(k) < kInfinity) axes.col(k) *= std::pow(rises.minCoeff() / rises(k), 1 / powers(k));
    }
    return axes;
  }

  /// x*y*z is level along every axis through the origin, yet falls between them.
  void probe_mixtures(Prober& prober, Matrix axes, Index first_stiff) {
    const auto walk_both_ways = [&](const Vector& direction) {
      for (const double sign : {1, -1}) {
        // What points out of the box is turned to point into it.
        const Vector allowed = evaluator_.box().unblocked(point_.x, sign * direction);
        if (!found_.lower) note(prober.walk(2 * allowed - sign * direction, first_stiff));
      }
    };
    const Objective::Traits& traits = evaluator_.traits();
    const bool thorough = !traits.has_factor && !traits.expensive &&
                          (traits.may_have_kinks || !evaluator_.path().has_left_start(point_.x));
    // The power changes with the length of the step, so one round is not enough.
    for (int round = 0; thorough && round < 3; ++round) axes = balanced(axes);
    const Index paired = thorough ? std::min<Index>(axes.cols(), 5) : 0;
    for (Index i = 0; i < paired; ++i) {
      for (Index j = 0; j < i; ++j) {
        walk_both_ways(axes.col(i) + axes.col(j));
        walk_both_ways(axes.col(i) - axes.col(j));
      }
    }
    Random random(axes.cols());
    for (int i = 0; i < (thorough ? 5 : 3) && !found_.lower; ++i) {
      Vector weights(axes.cols());
      for (double& weight : weights) weight = random.normal();
      walk_both_ways(axes * weights);
    }
  }

  /// A variable that is zero, or has never moved, may hide a term such as abs(x*y) from the
  /// Hessian.
  void probe_between_kinks(Prober& prober) {
    const Objective::Traits& traits = evaluator_.traits();
    const Index size = point_.x.size();
    const bool at_zero =
        (point_.x.array().abs() <= 1e-9 * evaluator_.path().travel().array()).any();
    if (!traits.may_have_kinks || traits.has_factor || size < 2 || !traits.has_few_variables() ||
        (!at_zero && evaluator_.path().has_left_start(point_.x)))
      return;
    probe_mixtures(prober, model_.scale.cwiseInverse().asDiagonal(), model_.curvatures.size());
  }

  void probe_negative(Prober& prober, const Vector& direction) {
    if (found_.lower || found_.kind == Kind::on_kink) return;
    note(prober.glance(direction, true));
    if (!found_.lower) note(prober.glance(-direction, true));
  }

  /// Positive curvature alone proves nothing next to an inflection, such as that of x^3, or a kink.
  void probe_firm(Prober& prober, Index k) {
    const Vector direction = model_.directions.col(k);
    const double curvature = model_.curvatures(k);
    const bool pinned_down =
        std::abs(model_.slopes(k)) / curvature <= kPinnedDown * prober.reach(direction);
    const Objective::Traits& traits = evaluator_.traits();
    if (!pinned_down && found_.kind != Kind::on_kink) {
      if (!traits.quadratic) probe_weak(prober, direction, k + 1, false);
    } else if (!traits.quadratic &&
               !(traits.expensive && evaluator_.path().has_left_start(point_.x))) {
      note(prober.confirm_rise(direction, curvature));
      if (!found_.lower) note(prober.confirm_rise(-direction, curvature));
      // Being one bit off the floor of a curved valley can feign this much curvature, and more
      // at the end of a long run outward.
      const double feigned = evaluator_.path().largest_growth(point_.x).second > 1e6 ? 1e9 : 1e6;
      if (curvature < feigned * model_.resolution && traits.has_hessian) follow_valley(direction);
    }
  }

  /// The Gauss-Newton model is never concave, so only the Hessian shows a saddle of a fit.
  void probe_residual_curvature(Prober& prober) {
    const Objective::Traits& traits = evaluator_.traits();
    if (!traits.has_factor || traits.quadratic || !traits.can_afford_hessian()) return;
    if (rules_out_saddle(evaluator_, point_)) return;
    const Point curved = evaluator_.evaluate(point_.x, Need::hessian);
    if (!curved.usable()) return;
    const QuadraticModel exact =
        decomposed_model(evaluator_, curved, model_.scale, evaluator_.free_variables(curved));
    if (exact.curvatures.size() == 0 || exact.curvatures(0) >= -exact.resolution) return;
    const Index uncorrected = model_.curvatures.size();
    note(prober.walk(exact.directions.col(0), uncorrected));
    if (!found_.lower) note(prober.walk(-exact.directions.col(0), uncorrected));
  }

  Evaluator& evaluator_;
  Point point_;
  Strictness strictness_;
  QuadraticModel model_;
  Verdict found_;
  bool broke_promise_ = false;
  int valleys_ = 0;
};

}  // namespace

Verdict judge(Evaluator& evaluator, const Point& point, Strictness strictness) {
  if (is_at_pole(evaluator, point)) return {Kind::pole};
  evaluator.path().size_variables_held_at_zero(point);
  if (const auto remaining = evident_minimum(evaluator, point))
    return {.kind = Kind::minimum, .remaining = *remaining};
  return Judge(evaluator, point, strictness).run();
}

}  // namespace talweg
