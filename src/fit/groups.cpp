#include "fit/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "fit/series.hpp"
#include "infer/summary.hpp"
#include "solve/search/runs.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "verdict/separation.hpp"

namespace talweg {
namespace {

std::vector<Index> first_places(std::size_t count) {
  std::vector<Index> places(count);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

/// What is compiled once to describe the fits of all the groups.
struct Summaries {
  const ResponseProgram& response;
  const DerivedQuantities& derived;
};

/// The result of a group that was left out.
FitResult without_estimates(const Problem& problem, const Summaries& summaries, const RowSet& rows,
                            Result why) {
  FitResult result{std::move(why)};
  result.observations = static_cast<std::int64_t>(rows.count());
  if (rows.count() > 0) {
    for (const ResponseSums& sums :
         summaries.response.sum(rows, std::vector<double>(problem.size())))
      result.rows_used += static_cast<std::int64_t>(sums.first_rows);
  }
  add_uncertainty(result, no_uncertainty(problem, std::ssize(result.names)),
                  first_places(problem.size()));
  result.derived = summaries.derived.unknown();
  return result;
}

/// A group that was never begun has an empty result.
bool was_begun(const FitResult& group) { return !group.model.curves.empty(); }

void note_limits(FitResult& result, const Problem& problem, const Joint& joint,
                 const Uncertainty& uncertainty) {
  const auto note = [&](Index limit, std::string_view consequence) {
    result.notes.push_back(fmt::format("with over {} parameters in all, {}", limit, consequence));
  };
  if (!uncertainty.lists_covariance && !problem.model.function)
    note(kMostListedUnknowns, "there is no covariance matrix, and predictions have no bands");
  if (uncertainty.root.sparse && !uncertainty.root.sparse->has_entries()) {
    result.notes.emplace_back(
        "the parameters are so widely coupled that only those common to all rows get standard "
        "errors");
  }
  if (is_too_large_for_constraints(problem, joint, result))
    note(kMostListedUnknowns, "there are no standard errors while a constraint is active");
  if (is_on_corner(joint, result)) {
    result.notes.emplace_back(
        "on a corner of a constraint there are no standard errors, and the degrees of freedom "
        "count only one of its sides; write each side as a constraint of its own");
  }
  if (result.reason == Reason::ill_conditioned) {
    result.notes.emplace_back(
        "the parameters are too nearly dependent for standard errors; if a column is far from zero "
        "beside its spread, as a timestamp is, subtract a typical value from it in the formula");
  }
  if (!problem.options.profile) return;
  if (joint.size() > most_profiled(problem) && (!joint.is_plain() || problem.model.is_sparse()))
    note(most_profiled(problem), "only the shared ones get profile intervals");
  if (!problem.model.derived.empty() && !DerivedQuantities::can_profile(joint))
    note(kFewUnknowns, "derived quantities get no profile intervals");
}

/// `fit_rows(joint)` runs the pipeline.
template <class FitRowsOf>
FitResult fit_alone(const Problem& problem, const Summaries& summaries, const RowSet& rows,
                    const FitRowsOf& fit_rows) {
  if (rows.count() < least_rows(problem.model, problem.options, problem.size()))
    return without_estimates(problem, summaries, rows, too_few_rows(problem, rows.count()));
  const Joint joint(problem, rows);
  JointFit fit = fit_rows(joint);
  FitResult result{std::move(fit.result)};
  result.policy = joint.policy();
  add_uncertainty(result, fit.uncertainty, joint.shared());
  result.rss = residual_squares(fit.problem, rows, result);
  add_statistics(result, fit.problem, summaries.response.sum(rows, result.parameters),
                 fit.uncertainty.rank);
  result.derived =
      summaries.derived.estimate(fit.problem, joint, 0, result, fit.uncertainty, result.work);
  note_limits(result, problem, joint, fit.uncertainty);
  return result;
}

void finish_group(FitResult& result, const Problem& problem, const Group& group,
                  const CompleteGroup& complete) {
  result.group = result.model.curves[0].group = group.label;
  add_fixed_parameters(result, problem.model);
  complete(result, *group.rows);
}

FitResult fit_apart(const Problem& problem, const Summaries& summaries,
                    const std::vector<Group>& groups, const CompleteGroup& complete) {
  FitResult total;
  total.groups.resize(groups.size());
  Problem common = problem;
  common.is_one_of_many = groups.size() >= kManySeries;
  std::size_t rows = 0;
  for (const Group& group : groups) rows += group.rows->count();
  const auto fit_group = [&](SeriesFitter& fitter, std::size_t g) {
    // After a stop, no group is begun but the first, so that there is something to report.
    if (problem.monitor.stopped() && g > 0) return;
    total.groups[g] = fit_alone(fitter.problem(), summaries, *groups[g].rows,
                                [&](const Joint& joint) { return fitter.fit(joint); });
    // Now, while its rows and its result are in the cache.
    finish_group(total.groups[g], problem, groups[g], complete);
  };
  for_each_series(common, groups.size(), rows / groups.size(), /*share_start=*/true, fit_group);
  total.status = Status::converged;
  total.reason = Reason::minimum;
  total.message = fmt::format("all {} groups converged", groups.size());
  total.rss = total.log_likelihood = total.aic = 0;
  for (const FitResult& group : total.groups) {
    total.work += group.work;
    total.iterations += group.iterations;
    if (!was_begun(group) || !std::isfinite(group.objective)) continue;
    total.method = group.method;
    total.derivatives = group.derivatives;
    total.rss += group.rss;
    total.log_likelihood += group.log_likelihood;
    total.aic += group.aic;
    total.objective += group.objective * static_cast<double>(group.observations);
    total.rows_used += group.rows_used;
    total.observations += group.observations;
    total.degrees_of_freedom += group.degrees_of_freedom;
  }
  const auto observations = static_cast<double>(total.observations);
  total.objective /= observations;
  // The likelihood of a group that is fitted exactly is only rounding.
  const auto is_sound = [&](const FitResult& group) {
    return group.converged() &&
           (group.degrees_of_freedom > 0 || problem.model.scatter_count() == 0);
  };
  if (!std::ranges::all_of(total.groups, is_sound)) total.aic = kNaN;
  total.bic = std::log(observations) * parameters_in_aic(total) - 2 * total.log_likelihood;
  return total;
}

/// One group's part of a joint fit.
FitResult group_result(const JointFit& fit, const Joint& joint, std::size_t g, const Vector& x) {
  const Problem& problem = fit.problem;
  const Vector parameters = joint.parameters_of(g, x);
  FitObjective loss(*problem.compiled, joint.parts()[g]);
  FitResult result{result_from({.status = fit.result.status,
                                .reason = fit.result.reason,
                                .message = fit.result.message,
                                .parameters = to_std(parameters),
                                .objective = loss.evaluate(parameters, Need::value).value,
                                .method = fit.result.method,
                                .iterations = fit.result.iterations},
                               {problem.box, problem.model.parameters, problem.monitor})};
  result.derivatives = fit.result.derivatives;
  result.policy = joint.policy();
  add_uncertainty(result, fit.uncertainty, joint.places(g));
  result.rss = residual_squares(problem, joint.parts()[g].rows, result);
  return result;
}

/// The joint result with only the shared parameters, which come first, in each list.
FitResult shared_result(Result result, const Joint& joint) {
  const std::size_t count = joint.shared().size();
  const auto keep_shared = [count](Run& run) {
    run.parameters.resize(count);
    for (Iterate& iterate : run.history) {
      iterate.parameters.resize(std::min(count, iterate.parameters.size()));
      iterate.gradient.resize(std::min(count, iterate.gradient.size()));
    }
  };
  keep_shared(result);
  for (Run& run : result.runs) keep_shared(run);
  for (Minimum& minimum : result.minima) minimum.parameters.resize(count);
  result.names.resize(count);
  std::erase_if(result.at_bound, [&](const std::string& name) {
    return std::find(result.names.begin(), result.names.end(), name) == result.names.end();
  });
  return {std::move(result)};
}

/// Fits the groups whose numbers are `members` as one. The other groups' results stay empty.
FitResult fit_members(const Problem& problem, const Summaries& summaries,
                      const std::vector<Group>& groups, const std::vector<std::size_t>& members) {
  std::vector<const RowSet*> rows;
  std::vector<std::string_view> labels;
  for (const std::size_t g : members) {
    rows.push_back(groups[g].rows.get());
    labels.push_back(groups[g].label);
  }
  const Joint joint(problem, rows, labels);
  JointFit fit = fit_joint(problem, joint);
  const Vector x = to_vector(fit.result.parameters);

  std::vector<FitResult> results(groups.size());
  std::vector<std::vector<ResponseSums>> sums(members.size());
  parallel_for(members.size(), [&](std::size_t m) {
    FitResult& group = results[members[m]] = group_result(fit, joint, m, x);
    sums[m] = summaries.response.sum(*rows[m], group.parameters);
    group.derived =
        summaries.derived.estimate(fit.problem, joint, m, fit.result, fit.uncertainty, group.work);
    add_statistics(group, fit.problem, sums[m], std::ssize(joint.own()));
  });

  FitResult total = shared_result(std::move(fit.result), joint);
  total.policy = joint.policy();
  add_uncertainty(total, fit.uncertainty, first_places(joint.shared().size()));
  total.derived = summaries.derived.shared_among(results[members.front()].derived, problem);
  std::vector<ResponseSums> all;
  total.rss = 0;
  for (std::size_t m = 0; m < members.size(); ++m) {
    merge_sums(all, sums[m]);
    total.rss += results[members[m]].rss;
  }
  add_statistics(total, fit.problem, all, fit.uncertainty.rank);
  total.groups = std::move(results);
  note_limits(total, problem, joint, fit.uncertainty);
  return total;
}

/// Why one group has spoilt a joint fit, if it has. A group that is predicted with certainty, such
/// as one whose counts are all zero, says nothing about the shared parameters.
std::optional<Result> fault_of(const Problem& problem, const FitResult& total,
                               const FitResult& group, const RowSet& rows) {
  if (std::isnan(total.objective) && !std::isfinite(group.objective))
    return unfitted(problem, Reason::unusable_start, "the model is not finite on its rows");
  if (total.reason != Reason::separable ||
      !is_certain_on(problem, rows, to_vector(group.parameters)))
    return std::nullopt;
  Result separable =
      unfitted(problem, Reason::separable, cause_of_separation(problem.model, /*in_part=*/false));
  separable.status = Status::unbounded;
  return separable;
}

/// A group that cannot be fitted is left out, and so spoils no other.
FitResult fit_together(const Problem& problem, const Summaries& summaries,
                       const std::vector<Group>& groups, const CompleteGroup& complete) {
  const std::size_t least =
      least_rows(problem.model, problem.options,
                 std::count(problem.is_shared.begin(), problem.is_shared.end(), false));
  std::map<std::size_t, Result> left_out;
  std::vector<std::size_t> members;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const std::size_t rows = groups[g].rows->count();
    if (rows >= least) members.push_back(g);
    if (rows < least) left_out.emplace(g, too_few_rows(problem, rows));
  }
  if (members.empty()) throw InputError("no group has as many rows as parameters of its own");

  FitResult total = fit_members(problem, summaries, groups, members);
  std::map<std::size_t, Result> faulty;
  for (const std::size_t g : members) {
    if (auto fault = fault_of(problem, total, total.groups[g], *groups[g].rows))
      faulty.emplace(g, std::move(*fault));
  }
  if (!faulty.empty() && faulty.size() < members.size()) {
    std::erase_if(members, [&](std::size_t g) { return faulty.contains(g); });
    left_out.merge(faulty);
    total = fit_members(problem, summaries, groups, members);
  }
  for (auto& [g, why] : left_out)
    total.groups[g] = without_estimates(problem, summaries, *groups[g].rows, std::move(why));
  parallel_for(groups.size(),
               [&](std::size_t g) { finish_group(total.groups[g], problem, groups[g], complete); });
  return total;
}

/// A group that has failed predicts nothing, unless it only ran out of steps.
std::vector<Curve> curves_of(const std::vector<FitResult>& groups) {
  std::vector<Curve> curves(groups.size());
  parallel_for(groups.size(), [&](std::size_t g) {
    const FitResult& group = groups[g];
    curves[g] = group.model.curves[0];
    if (!group.converged() && group.status != Status::step_limit) curves[g].parameters.clear();
  });
  return curves;
}

/// The whole has converged only if every group has.
void report_failed_groups(FitResult& total) {
  if (!total.converged()) return;
  std::vector<std::string> failed;
  for (const FitResult& group : total.groups) {
    if (!was_begun(group) || group.converged()) continue;
    if (failed.empty()) std::tie(total.status, total.reason) = std::tie(group.status, group.reason);
    failed.push_back(group.group);
  }
  if (failed.empty()) return;
  total.message = fmt::format("{} of {} groups did not converge: {}", failed.size(),
                              total.groups.size(), listed(failed));
}

}  // namespace

FitResult fit_groups(const Problem& problem, const ModelPrograms& programs,
                     const std::vector<Group>& groups, const CompleteGroup& complete) {
  const Summaries summaries{programs.response(problem.model),
                            programs.derived(problem.model, problem.options.profile)};
  if (problem.options.by.empty()) {
    FitResult result = fit_alone(problem, summaries, *groups.front().rows,
                                 [&](const Joint& joint) { return fit_joint(problem, joint); });
    finish_group(result, problem, groups.front(), complete);
    return result;
  }

  FitResult total = problem.options.shared.empty()
                        ? fit_apart(problem, summaries, groups, complete)
                        : fit_together(problem, summaries, groups, complete);
  report_failed_groups(total);
  problem.monitor.mark_if_stopped(total);
  if (std::erase_if(total.groups, std::not_fn(was_begun)) > 0) {
    total.notes.push_back(
        fmt::format("only {} of the {} groups were begun, and the rest are left out",
                    total.groups.size(), groups.size()));
  }
  total.model.curves = curves_of(total.groups);
  return total;
}

std::vector<std::pair<const FitResult*, const RowSet*>> results_with_rows(
    const FitResult& result, const std::vector<Group>& groups) {
  if (result.groups.empty()) return {{&result, groups.front().rows.get()}};
  std::vector<std::pair<const FitResult*, const RowSet*>> pairs;
  for (const Group& group : groups) {
    if (pairs.size() < result.groups.size() && result.groups[pairs.size()].group == group.label)
      pairs.emplace_back(&result.groups[pairs.size()], group.rows.get());
  }
  return pairs;
}

}  // namespace talweg
