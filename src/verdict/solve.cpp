#include "verdict/solve.hpp"

#include "solve/search/compare.hpp"
#include "solve/search/global.hpp"
#include "verdict/verified_descent.hpp"

namespace talweg {

namespace {

/// Newton's long steps can end on a plateau, or hard against a kink. L-BFGS then gets its own turn
/// from the start, since it takes another path.
Run descend_twice_if_needed(Objective& objective, const Vector& start, const Setting& setting,
                            Plan plan) {
  Run first = descend(objective, start, setting, plan);
  const bool began_with_newton = plan.method == Method::automatic &&
                                 objective.traits().has_hessian && !objective.traits().has_factor &&
                                 objective.traits().has_few_variables();
  const bool final =
      first.converged() || first.status == Status::interrupted || std::isnan(first.objective);
  if (!began_with_newton || final || plan.steps) return first;
  plan.method = Method::lbfgs;
  Run second = descend(objective, start, setting, plan);
  Run& better = second.converged() && second.objective < first.objective ? second : first;
  better.work = objective.work();
  return std::move(better);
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
    result =
        result_from(descend_twice_if_needed(*make_objective(), start, setting, task.plan), setting);
  }
  setting.monitor.mark_if_stopped(result);
  return result;
}

}  // namespace talweg
