#include "verdict/solve.hpp"

#include "solve/search/compare.hpp"
#include "solve/search/global.hpp"
#include "verdict/verified_descent.hpp"

namespace talweg {

namespace {

/// Newton's long steps can end on a plateau, hard against a kink, or in a valley to infinity. Two
/// methods that take other paths then get their own turns from the start.
Run descend_by_several_paths(Objective& objective, const Vector& start, const Setting& setting,
                             Plan plan) {
  Run best = descend(objective, start, setting, plan);
  const bool began_with_newton = plan.method == Method::automatic &&
                                 objective.traits().has_hessian && !objective.traits().has_factor &&
                                 objective.traits().has_few_variables();
  if (!began_with_newton || std::isnan(best.objective) || plan.steps) return best;
  plan.newton_searches_lines = true;
  for (const Method method : {Method::lbfgs, Method::newton}) {
    if (best.converged() || setting.monitor.stopped()) break;
    constexpr std::int64_t kNewtonSteps = 200;  // On a path to a minimum it takes dozens.
    plan.method = method;
    if (method == Method::newton) plan.steps = kNewtonSteps;
    Run other = descend(objective, start, setting, plan);
    if (other.converged() && other.objective <= best.objective) best = std::move(other);
    best.work = objective.work();
  }
  return best;
}

}  // namespace

Result solve(const ObjectiveFactory& make_objective, const Vector& start, const Setting& setting,
             const Options& options, History least) {
  const Task task{make_objective, start, setting, plan_from(options, least), descend};
  Result result;
  if (options.global) {
    result = search_globally(task);
  } else if (is_comparison(options.compare)) {
    result = compare(task, options);
  } else {
    result = result_from(descend_by_several_paths(*make_objective(), start, setting, task.plan),
                         setting);
  }
  setting.monitor.mark_if_stopped(result);
  return result;
}

}  // namespace talweg
