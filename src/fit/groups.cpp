#include "fit/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "fit/estimate.hpp"
#include "fit/single_fit.hpp"
#include "fit/summary.hpp"
#include "rows/median.hpp"
#include "support/names.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

FitResult unfitted(const Problem& problem, const Group& group, std::string message) {
  const std::size_t size = problem.size();
  FitResult result{result_from(
      {.message = std::move(message), .parameters = std::vector(size, kNaN), .objective = kNaN},
      problem.setting())};
  result.rows_used = static_cast<std::int64_t>(group.rows->count());
  result.standard_errors.assign(size, kNaN);
  result.intervals.assign(size, {kNaN, kNaN});
  result.correlations.assign(size, result.standard_errors);
  result.model.curves.resize(1);
  return result;
}

FitResult too_small(const Problem& problem, const Group& group) {
  return unfitted(problem, group,
                  fmt::format("its {} complete rows are too few", group.rows->count()));
}

/// After a stop, no group is begun but the first, so that there is something to report.
bool may_begin(const Problem& problem, std::size_t group) {
  return problem.monitor.between_runs() || group == 0;
}

/// A group that was never begun has an empty result.
bool was_begun(const FitResult& group) { return !group.model.curves.empty(); }

FitResult fit_separately(const Problem& problem, const std::vector<Group>& groups) {
  FitResult total;
  total.groups.resize(groups.size());
  parallel_for(groups.size(), [&](std::size_t g) {
    if (!may_begin(problem, g)) return;
    const bool enough = groups[g].rows->count() >= (problem.is_penalised() ? 1 : problem.size());
    total.groups[g] = enough ? fit_rows(problem, *groups[g].rows) : too_small(problem, groups[g]);
  });
  total.status = Status::converged;
  total.message = fmt::format("all {} groups converged", groups.size());
  total.rss = 0;
  for (const FitResult& group : total.groups) {
    total.work += group.work;
    total.iterations += group.iterations;
    if (!was_begun(group) || !std::isfinite(group.objective)) continue;
    total.method = group.method;
    total.rss += group.rss;
    total.objective += group.objective * static_cast<double>(group.rows_used);
    total.rows_used += group.rows_used;
    total.degrees_of_freedom += group.degrees_of_freedom;
  }
  total.objective /= static_cast<double>(total.rows_used);
  return total;
}

class SharedFit {
 public:
  SharedFit(const Problem& problem, const std::vector<Group>& groups)
      : problem_(problem), groups_(groups), shared_(problem.size()), starts_(groups.size()) {
    const NameIndex index(problem.model.parameters);
    for (const std::string& name : problem.options.shared)
      shared_[index.at(name, "--shared")] = true;
    own_count_ = std::count(shared_.begin(), shared_.end(), false);
    const std::size_t unknowns = own_count_ * groups.size() + problem.size() - own_count_;
    if (unknowns > kMostDenseVariables) {
      throw InputError(
          fmt::format("with --shared, the {} groups have {} parameters in all, and the limit is {}",
                      groups.size(), unknowns, kMostDenseVariables));
    }
  }

  FitResult run() {
    choose_starts();
    std::vector<std::size_t> members;
    std::vector<const RowSet*> rows;
    std::vector<std::string> labels;
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      if (starts_[g].size() == 0) continue;
      members.push_back(g);
      rows.push_back(groups_[g].rows.get());
      labels.push_back(groups_[g].label);
    }
    if (members.empty() && problem_.monitor.stopped()) return fit_separately(problem_, groups_);
    if (members.empty()) throw InputError("the model cannot be fitted to any group");
    const Joint joint(problem_, rows, labels, shared_);
    Vector x(joint.names().size());
    for (std::size_t m = 0; m < members.size(); ++m) x(joint.places(m)) = starts_[members[m]];

    const auto descend_jointly = [&](const Problem& problem, const Vector& from, bool /*first*/) {
      Penalty penalty;
      if (problem.is_penalised()) {
        penalty = {Vector(from.size()), Vector(from.size())};
        for (std::size_t m = 0; m < members.size(); ++m) {
          penalty.l1(joint.places(m)) = penalty_of(problem).l1;
          penalty.l2(joint.places(m)) = penalty_of(problem).l2;
        }
      }
      return solve_penalised([&] { return joint.objective(*problem.compiled); }, from,
                             {joint.box(), joint.names(), problem.monitor}, problem.options.solver,
                             penalty);
    };
    Result result = descend_jointly(problem_, x, true);
    const Problem final_problem = settle_loss_scale(problem_, joint, result, descend_jointly);
    return report(final_problem, joint, members, std::move(result));
  }

 private:
  /// The objective is NaN for a group that has too few rows, or whose turn came after a stop.
  std::vector<Result> fit_each(const Problem& problem, std::size_t least_rows) {
    std::vector<Result> fits(groups_.size(), {{.objective = kNaN}});
    parallel_for(groups_.size(), [&](std::size_t g) {
      if (groups_[g].rows->count() >= std::max<std::size_t>(least_rows, 1) && may_begin(problem, g))
        fits[g] = estimate(problem, *groups_[g].rows);
    });
    for (const Result& fit : fits) work_ += fit.work;
    return fits;
  }

  /// The groups are fitted alone, and then again with the shared parameters held at their medians.
  void choose_starts() {
    FitOptions plain = problem_.options;
    plain.solver = {.bounds = plain.solver.bounds, .seed = plain.solver.seed};
    Problem held(problem_.model, plain, problem_.monitor);
    const std::vector<Result> alone = fit_each(held, own_count_);
    if (!held.box.bounded()) held.box = Box::everywhere(std::ssize(shared_));
    for (Index i = 0; i < std::ssize(shared_); ++i) {
      if (!shared_[i]) continue;
      std::vector<double> all;
      std::vector<double> sound;
      for (std::size_t g = 0; g < alone.size(); ++g) {
        if (!std::isfinite(alone[g].objective)) continue;
        all.push_back(alone[g].parameters[i]);
        if (alone[g].converged() && groups_[g].rows->count() >= shared_.size())
          sound.push_back(all.back());
      }
      if (all.empty()) return;
      held.given[i] = held.given[i].value_or(median_of(sound.empty() ? all : sound));
      held.box.low(i) = held.box.high(i) = *held.given[i];
    }
    const std::vector<Result> together = fit_each(held, own_count_);
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      if (std::isfinite(together[g].objective)) {
        starts_[g] = to_vector(together[g].parameters);
      } else if (problem_.monitor.stopped() && std::isfinite(alone[g].objective)) {
        starts_[g] = held.box.project(to_vector(alone[g].parameters));
      }
    }
  }

  /// The part of the joint result that concerns the parameters at `places`.
  static FitResult part_of(const Result& result, const Uncertainty& uncertainty,
                           const std::vector<Index>& places, const Setting& setting) {
    const Run run{.status = result.status,
                  .message = result.message,
                  .parameters = to_std(to_vector(result.parameters)(places)),
                  .objective = result.objective,
                  .method = result.method,
                  .iterations = result.iterations};
    FitResult part{result_from(run, setting)};
    add_uncertainty(part, uncertainty, places);
    return part;
  }

  FitResult report(const Problem& problem, const Joint& joint,
                   const std::vector<std::size_t>& members, Result result) const {
    const Uncertainty uncertainty = assess_uncertainty(problem, joint, result);
    problem.monitor.mark_if_stopped(result);
    const Vector x = to_vector(result.parameters);
    std::vector<Index> common(shared_.size() - own_count_);
    std::iota(common.begin(), common.end(), 0);
    const Box common_box =
        joint.box().bounded() ? Box{joint.box().low(common), joint.box().high(common)} : Box{};
    FitResult total =
        part_of(result, uncertainty, common,
                {common_box, std::span(joint.names()).first(common.size()), problem.monitor});
    total.history = result.history;
    for (Iterate& iterate : total.history) iterate.parameters.resize(common.size());
    for (const Work& work : {work_, result.work, uncertainty.work}) total.work += work;
    add_statistics(total, problem, joint, x, uncertainty.rank);

    for (const Group& group : groups_) {
      if (group.rows->count() < own_count_) {
        total.groups.push_back(too_small(problem, group));
      } else if (problem.monitor.stopped()) {
        total.groups.emplace_back();
      } else {
        total.groups.push_back(unfitted(problem, group, "the model is not finite on its rows"));
      }
    }
    for (std::size_t m = 0; m < members.size(); ++m) {
      FitResult& group = total.groups[members[m]];
      group = part_of(result, uncertainty, joint.places(m), problem.setting());
      const Joint alone(problem, {joint.groups()[m]}, {}, std::vector<bool>(problem.size(), true));
      const Vector own = x(joint.places(m));
      group.objective = alone.objective(*problem.compiled)->evaluate(own, Need::value).value;
      add_statistics(group, problem, alone, own, static_cast<Index>(own_count_));
    }
    return total;
  }

  const Problem& problem_;
  const std::vector<Group>& groups_;
  std::vector<bool> shared_;
  std::size_t own_count_ = 0;
  std::vector<Vector> starts_;  ///< Empty for a group that cannot take part.
  Work work_;
};

}  // namespace

FitResult fit_groups(const Problem& problem, const std::vector<Group>& groups) {
  FitResult total = problem.options.shared.empty() ? fit_separately(problem, groups)
                                                   : SharedFit(problem, groups).run();
  total.model.curves.clear();
  std::vector<std::string> failed;
  const bool was_converged = total.converged();
  for (std::size_t g = 0; g < groups.size(); ++g) {
    FitResult& group = total.groups[g];
    if (!was_begun(group)) continue;
    group.group = group.model.curves[0].group = groups[g].label;
    add_fixed_parameters(group, problem.model);
    total.model.curves.push_back(group.model.curves[0]);
    if (!group.converged() && group.status != Status::step_limit)
      total.model.curves.back().parameters.clear();
    if (group.converged() || !was_converged) continue;
    if (failed.empty()) total.status = group.status;
    failed.push_back(group.group);
  }
  if (!failed.empty()) {
    total.message = fmt::format("{} of {} groups did not converge: {}", failed.size(),
                                groups.size(), listed(failed));
  }
  problem.monitor.mark_if_stopped(total);
  if (std::erase_if(total.groups, std::not_fn(was_begun)) > 0) {
    total.notes.push_back(
        fmt::format("only {} of the {} groups were begun, and the rest are left out",
                    total.groups.size(), groups.size()));
  }
  return total;
}

}  // namespace talweg
