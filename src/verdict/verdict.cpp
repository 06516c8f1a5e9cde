// A minimum must be stationary (stationarity.hpp), and the objective must not fall away from it in
// any direction (second_order.hpp), nor as a parameter runs off (singular_fit.hpp, asymptote.hpp).
#include "verdict/verdict.hpp"

#include "verdict/asymptote.hpp"
#include "verdict/escape.hpp"
#include "verdict/evident.hpp"
#include "verdict/second_order.hpp"
#include "verdict/singular_fit.hpp"
#include "verdict/sparse_minimum.hpp"
#include "verdict/stationarity.hpp"
#include "verdict/thrifty.hpp"

namespace talweg {
namespace {

using Kind = Verdict::Kind;

Verdict first_order_verdict(LocalModel& local, Strictness strictness) {
  const auto is_unexplained = [strictness](const Verdict& verdict) {
    return verdict.kind == Kind::sloping && !verdict.lower && strictness != Strictness::brief;
  };
  Verdict verdict = test_newton_step(local, strictness);
  // Gauss-Newton misses curvature that comes from large residuals.
  if (is_unexplained(verdict) && local.evaluator.traits().has_factor) {
    local.rebuild(Need::hessian);
    verdict = test_newton_step(local, strictness);
  }
  return is_unexplained(verdict) ? test_nearby_gradients(local, strictness) : verdict;
}

Verdict second_order_verdict(const LocalModel& local, Kind stationary, Strictness strictness) {
  auto [verdict, met_kink] = test_curvature(local, stationary);
  if (verdict.lower || !met_kink || stationary == Kind::on_kink ||
      !local.evaluator.traits().may_have_kinks)
    return verdict;
  // The point passed as smooth, and is not.
  if (strictness == Strictness::brief) return {Kind::sloping};
  Verdict on_kink = test_nearby_gradients(local, strictness);
  return !on_kink.is_minimum() || verdict.kind == Kind::minimum ? on_kink : verdict;
}

/// By the cheapest test that can decide.
Verdict judge_surroundings(Evaluator& evaluator, const Point& point, Strictness strictness) {
  if (auto* function = dynamic_cast<FunctionObjective*>(&evaluator.objective())) {
    if (auto verdict = judge_thriftily(evaluator, *function, point, strictness)) return *verdict;
  }
  evaluator.path().size_variables_held_at_zero(point);
  if (evaluator.traits().is_sparse) {
    if (auto verdict = judge_by_factors(evaluator, point, strictness)) return *verdict;
  }
  if (const auto remaining = evident_minimum(evaluator, point))
    return {.kind = Kind::minimum, .remaining = *remaining};

  LocalModel local(evaluator, point);
  const QuadraticModel& model = local.model;
  if (!model.scale.allFinite() || !model.slopes.allFinite()) return {Kind::sloping};
  const bool is_concave = (model.curvatures.array() < -model.resolution).any();
  const double remaining = is_concave ? kNaN : model.decrement(local.point.gradient);

  Verdict verdict = first_order_verdict(local, strictness);
  if (verdict.is_minimum()) verdict = second_order_verdict(local, verdict.kind, strictness);
  if (verdict.is_minimum()) {
    if (std::optional<Verdict> escape = test_singular_fit(local)) verdict = std::move(*escape);
  }
  if (verdict.is_minimum()) {
    Vector scale = model.scale;
    scale(model.insensitive).setZero();
    if (auto escape = test_closed_asymptote(evaluator, local.point, scale))
      verdict = std::move(*escape);
  }
  // Differences across a jump are steep on both sides, and so look like a kink.
  if (verdict.kind == Kind::on_kink && evaluator.traits().gradient_is_estimated &&
      evaluator.objective().jumps_beside(point))
    verdict = {Kind::edge};
  if (model.is_estimated) verdict.directions_tried = model.curvatures.size();
  if (verdict.lower) verdict.lower = evaluator.extend(point.x, *verdict.lower, Need::gradient);
  verdict.remaining = remaining;
  return verdict;
}

}  // namespace

Verdict judge(Evaluator& evaluator, const Point& point, Strictness strictness) {
  if (!point.has(Need::gradient)) return {Kind::edge};
  if (is_at_pole(evaluator, point)) return {Kind::pole};
  if (const auto variable = variable_near_overflow(point)) return {Kind::levels_off, *variable};
  Verdict verdict = judge_surroundings(evaluator, point, strictness);
  if (!verdict.is_minimum()) return verdict;
  if (const auto variable = variable_lost_in_cancellation(evaluator, point))
    return {.kind = Kind::levels_off, .variable = *variable, .remaining = verdict.remaining};
  return verdict;
}

}  // namespace talweg
