#include "fit/estimate.hpp"

#include <algorithm>

#include "fit/aided_fit.hpp"
#include "fit/constrained_fit.hpp"
#include "fit/searched_fit.hpp"
#include "model/options.hpp"
#include "support/diagnostics.hpp"

namespace talweg {
namespace {

void refuse_tiny_data(const Problem& problem, const Joint& joint) {
  constexpr double kLeastMagnitude = 1e-135;  // The square of its rounding error is still normal.
  if (problem.model.function) return;
  for (const FitRows& part : joint.parts()) {
    if (part.magnitude >= kLeastMagnitude) continue;
    const Extremes range =
        part.rows.extremes(problem.compiled->magnitude(), {}, 0, part.rows.count());
    refuse_if(range.least < 0 || range.greatest > 0,
              "the response is under {:g}, which is too small to square; multiply it by a "
              "constant, as in 1e100*y ~ ...",
              kLeastMagnitude);
  }
}

Result fit_by_what_is_given(const Problem& problem, const Joint& joint, LocalFit& local) {
  const Options& options = problem.options.solver;
  const PartialStart& given = problem.given;
  const auto missing = std::count(given.begin(), given.end(), std::nullopt);
  const bool can_search = joint.policy().search_rows > 0;
  Vector parameters(given.size());
  for (Index i = 0; i < parameters.size(); ++i)
    parameters(i) = given[i].value_or(can_search ? 0 : 1);
  const Vector start = joint.for_every_group(parameters);

  SearchedFit search(problem, joint, local);
  if (options.global && can_search) {
    StartSearch request{.given = PartialStart(given.size()), .effort = Effort::thorough};
    if (missing == 0) request.known = {parameters};
    return search.run(request);
  }
  if (problem.is_convex()) {
    // Any start leads to the one minimum, if the loss is defined there.
    Result result = local.descend_from(start);
    if (missing == 0 || !std::isnan(result.objective)) return result;
  } else if (missing == 0 || !can_search) {
    return fit_from_full_start(problem, joint, local, start);
  }
  if (missing < std::ssize(given) && is_automatic(options) && can_search)
    return fit_from_partial_start(problem, joint, local);
  return search.run(
      {.given = given, .effort = has_rate(options) ? Effort::draw_only : Effort::normal});
}

Result with_all_work(Result result, const Problem& problem, LocalFit& local) {
  result.work = local.work();
  problem.monitor.mark_if_stopped(result);
  return result;
}

}  // namespace

Result estimate(const Problem& problem, const Joint& joint) {
  refuse_tiny_data(problem, joint);
  LocalFit local(problem, joint, joint.constraints());
  const bool chooses_starts = joint.constraints() != nullptr && !has_rate(problem.options.solver);
  return with_all_work(chooses_starts
                           ? fit_under_constraints(problem, joint, local, fit_by_what_is_given)
                           : fit_by_what_is_given(problem, joint, local),
                       problem, local);
}

Result estimate_from(const Problem& problem, const Joint& joint, const Vector& start) {
  LocalFit local(problem, joint, joint.constraints());
  return with_all_work(local.descend_from(start), problem, local);
}

}  // namespace talweg
