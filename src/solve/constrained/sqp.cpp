#include "solve/constrained/sqp.hpp"

namespace talweg {
namespace {

constexpr int kMostChangesInStep = 12;  // A guess that needs more is better left to the barrier.

/// Whether |step_i| <= share |x_i| for each variable that is not on its way to zero. Such a one
/// never runs out of digits. Its step must be small against its unit, and in case that unit is too
/// large, the gain |g_i step_i| must be negligible too.
bool is_under(double share, const QuadraticStep& step, const QuadraticModelAt& model,
              const Path& path) {
  constexpr double kShareOfUnit = 1e-3;
  // A parabola falls by the square of the share of its way that is left.
  constexpr double kShareOfFall = kShareOfUnit * kEightDigits * kShareOfUnit * kEightDigits;
  const Point& point = model.point;
  const Eigen::ArrayXd move = step.move.cwiseAbs();
  const Eigen::ArrayX<bool> is_settled = move <= share * point.x.array().abs();
  if (is_settled.all()) return true;
  const Eigen::ArrayXd sizes = model.units.sizes_for_zero(point.x);
  if (!(is_settled || move <= share * kShareOfUnit * sizes).all()) return false;

  const double gain = is_settled.select(0, model.gradient.array().abs() * move).sum();
  const double terms = model.gradient.cwiseProduct(point.x).lpNorm<1>();
  const double fall =
      std::max(std::abs(path.drop_to(point)), std::min(path.fall_to(point), model.units.objective));
  return gain <= share * terms + kShareOfFall * fall || gains_nothing(step, model);
}

/// Whether some variable, however tiny, has two digits and so is not zero, but has not yet eight.
bool is_gaining_digits(const QuadraticStep& step, const Point& point) {
  constexpr double kTwoDigits = 1e-2;
  const Eigen::ArrayXd shares = step.move.cwiseQuotient(point.x).cwiseAbs();
  return (shares < kTwoDigits && shares > kEightDigits).any();
}

bool is_on_limits(const Point& point, const WorkingSet& working_set, const Box& limits,
                  const Units& units) {
  const Vector levels = levels_of(point);
  Vector tolerances(levels.size());
  tolerances << Vector::Zero(point.x.size()), units.tolerances(point);
  for (Index i = 0; i < levels.size(); ++i) {
    const double low = working_set[i] == LimitSide::high ? limits.high(i) : limits.low(i);
    const double high = working_set[i] == LimitSide::low ? limits.low(i) : limits.high(i);
    if (!(levels(i) >= low - tolerances(i) && levels(i) <= high + tolerances(i))) return false;
  }
  return true;
}

}  // namespace

bool is_short(const QuadraticStep& step, const QuadraticModelAt& model, const Path& path) {
  return is_under(kEightDigits, step, model, path);
}

bool gains_nothing(const QuadraticStep& step, const QuadraticModelAt& model) {
  const Vector multipliers = step.multipliers.tail(model.units.constraints.size());
  return std::abs(model.gradient.dot(step.move)) <=
         lagrangian_noise(model.point, multipliers, model.hessian);
}

std::optional<Point> finish_by_sqp(Evaluator& evaluator, QuadraticProgram& program, Point point,
                                   WorkingSet working_set) {
  constexpr double kLongestStep = 0.3;   // In the units. No line search guards these steps.
  constexpr double kLastDigits = 1e-11;  // One more than a report shows.
  constexpr double kFastContraction = 0.3;
  constexpr double kQuadraticContraction = 1e-4;
  constexpr double kLeastContraction = 0.97;  // On x^k, a step is 1 - 1/(k - 1) of the one before.
  constexpr double kLeastDamping = 1e-16;
  constexpr double kDampingFall = 100;
  constexpr int kMostSetbacks = 3;
  constexpr int kMostSteps = 500;
  const Index rows = evaluator.constraints().size();
  const Need need = need_for_curvature(evaluator.traits());
  // A Hessian that has to be estimated is kept for as long as the steps contract fast.
  const bool is_estimated = need == Need::hessian && !evaluator.traits().has_hessian;
  double damping = kUsualDamping;
  double last_size = kInfinity;
  int setbacks = 0;
  evaluator.complete(point, need);
  for (int k = 0; k < kMostSteps && point.usable() && point.has(need); ++k) {
    const Triplets hessian = lagrangian_hessian(evaluator, point, point.multipliers.tail(rows));
    const Units units(evaluator, point, hessian);
    const QuadraticModelAt model{point, point.gradient, hessian, units};
    std::optional<QuadraticStep> step = program.solve(model, {.working_set = std::move(working_set),
                                                              .multipliers = point.multipliers,
                                                              .damping = damping,
                                                              .most_changes = kMostChangesInStep,
                                                              .must_settle_fast = true});
    if (!step) return std::nullopt;
    working_set = step->working_set;
    const double size = units.size_of(step->move);
    const bool is_fast = size < kFastContraction * last_size;
    const bool is_still = is_short(*step, model, evaluator.path()) || gains_nothing(*step, model);
    const bool is_done = is_fast ? is_under(kLastDigits, *step, model, evaluator.path()) &&
                                       !is_gaining_digits(*step, point)
                                 : is_still;
    if (is_done && is_on_limits(point, working_set, program.limits(), units)) {
      point.multipliers = std::move(step->multipliers);
      return point;
    }
    if (size > kLongestStep && !is_still) return std::nullopt;
    if (size > kLeastContraction * last_size && ++setbacks > kMostSetbacks) return std::nullopt;
    // Slow steps may be held back by the damping.
    if (!is_fast && !is_still) damping = std::max(damping / kDampingFall, kLeastDamping);
    // After so quick a fall, the step after this one would be rounding.
    const bool is_last = k > 0 && size < kQuadraticContraction * last_size &&
                         is_short(*step, model, evaluator.path()) &&
                         !is_gaining_digits(*step, point);
    last_size = size;

    const bool keeps_hessian = is_estimated && (is_fast || is_still);
    Point next = evaluator.evaluate(std::move(step->x), keeps_hessian ? Need::gradient : need);
    if (keeps_hessian) next.hessian = std::move(point.hessian);
    next.multipliers = std::move(step->multipliers);
    point = std::move(next);
    if (is_last && point.usable() && is_on_limits(point, working_set, program.limits(), units))
      return point;
  }
  return std::nullopt;
}

std::optional<Point> nearest_feasible(Evaluator& evaluator, QuadraticProgram& program, Vector x,
                                      const WorkingSet& held, const Units& units) {
  constexpr int kMostSteps = 40;  // Where constraints touch, each step only halves the distance.
  constexpr int kMostChangesOfProjection = 50;
  const Triplets metric = diagonal_matrix(units.metric());
  const Vector no_slopes = Vector::Zero(x.size());
  double last_size = kInfinity;
  for (int k = 0; k < kMostSteps; ++k) {
    Point point = evaluator.evaluate_constraints(std::move(x));
    if (!point.constraints.is_finite()) break;
    if (is_on_limits(point, held, program.limits(), Units(evaluator, point))) return point;
    std::optional<QuadraticStep> step = program.solve(
        {point, no_slopes, metric, units},
        {.working_set = held, .most_changes = kMostChangesOfProjection, .may_release = false});
    if (!step || !(units.size_of(step->move) < last_size)) break;
    last_size = units.size_of(step->move);
    x = std::move(step->x);
  }
  return std::nullopt;
}

}  // namespace talweg
