#include "fit/constrained_fit.hpp"

#include <algorithm>

#include "fit/searched_fit.hpp"
#include "solve/constrained/states.hpp"
#include "solve/short_descents.hpp"
#include "start/like_terms.hpp"
#include "verdict/explain.hpp"

namespace talweg {
namespace {

std::vector<std::vector<Triplet>> slopes_by_row(const ConstraintValues& at) {
  std::vector<std::vector<Triplet>> rows(at.values.size());
  for (const Triplet& slope : at.slopes) rows[slope.row].push_back(slope);
  return rows;
}

/// With a bound for each constraint such as k >= 2, so that the search draws within it.
Problem with_implied_bounds(Problem problem) {
  const Constraints& constraints = *problem.constraints;
  const auto size = static_cast<Index>(problem.size());
  Box box = problem.box.written_out(size);
  const Vector x = box.project(Vector::Zero(size));
  const ConstraintValues at = constraints.values_and_slopes(x, box);
  for (const std::vector<Triplet>& slopes : slopes_by_row(at)) {
    if (slopes.size() != 1 || !constraints.is_linear(slopes[0].row) || slopes[0].value == 0)
      continue;
    const auto [row, i, slope] = slopes[0];
    const double at_low = x(i) + (constraints.limits().low(row) - at.values(row)) / slope;
    const double at_high = x(i) + (constraints.limits().high(row) - at.values(row)) / slope;
    box.low(i) = std::clamp(std::min(at_low, at_high), box.low(i), box.high(i));
    box.high(i) = std::clamp(std::max(at_low, at_high), box.low(i), box.high(i));
    problem.box = box;
    if (problem.given[i]) problem.given[i] = std::clamp(*problem.given[i], box.low(i), box.high(i));
  }
  return problem;
}

class ConstrainedFit {
 public:
  ConstrainedFit(const Problem& problem, const Joint& joint, LocalFit& local)
      : problem_(problem),
        local_(local),
        is_global_(problem.options.solver.global),
        constraints_(*joint.constraints()),
        relaxed_(with_implied_bounds(problem)),
        relaxed_joint_(relaxed_, joint),
        free_(relaxed_, relaxed_joint_, nullptr) {}

  Result run(FitBy fit_freely) {
    Result best = choose(fit_freely(relaxed_, relaxed_joint_, free_));
    local_.work() += free_.work();
    return best;
  }

 private:
  Result choose(Result free) {
    if (std::isnan(free.objective)) return free;
    if ((is_inside(free) && free.converged() && !is_global_) || problem_.monitor.stopped())
      return with_states(std::move(free));
    const Vector x = to_vector(free.parameters);
    std::vector<Minimum> starts{{to_std(with_terms_exchanged(x)), free.objective, 1}};
    Result best = local_.descend_from(to_vector(starts[0].parameters));
    const bool is_as_good =
        best.converged() && !problem_.is_lower(free.objective, best.objective, kSmallGain);
    if (is_global_ || !(is_as_good || (is_convex() && best.converged()))) {
      add_rivals(x, starts);
      add_searched_rivals(starts);
      keep_promising(starts, best);
      Result other = SearchedFit(problem_, relaxed_joint_, local_)
                         .finish({.minima = starts}, Effort::thorough);
      if (!is_global_) {
        other.minima.clear();
        other.notes.clear();
      }
      if (is_global_ || beats(problem_, other, best)) best = std::move(other);
    }
    return with_free_verdict(std::move(best), free);
  }

  /// Only the verdict without constraints follows a fit's valleys to infinity, and knows of
  /// separable rows and spikes. So it has the last word on a fit that no constraint holds back.
  Result with_free_verdict(Result best, const Result& free) {
    if (free.status == Status::unbounded && best.converged() &&
        !problem_.is_lower(free.objective, best.objective, kSmallGain)) {
      // It is as low as a fit that has no minimum, and so is on its way there too.
      end_as(best, {free.reason, free.message});
      return with_states(std::move(best));
    }
    if (!std::isfinite(best.objective) || !is_inside(best) || problem_.monitor.stopped())
      return best;
    const bool is_same =
        !problem_.is_lower(free.objective, best.objective, kSameFit) && is_inside(free);
    Result again = is_same ? free : free_.descend_from(to_vector(best.parameters));
    if (!std::isfinite(again.objective) || !is_inside(again)) return best;
    if (!is_same) prepend_steps(Run(best), again);
    again.minima = std::move(best.minima);
    again.notes = std::move(best.notes);
    return with_states(std::move(again));
  }

  [[nodiscard]] bool is_convex() const {
    for (Index row = 0; row < constraints_.size(); ++row) {
      if (!constraints_.is_linear(row)) return false;
    }
    return problem_.is_convex();
  }

  [[nodiscard]] ConstraintsAtEnd at(const Vector& x) const {
    return {local_.setting(), x, Vector::Zero(x.size())};
  }

  /// Whether every constraint is met, and none is active.
  [[nodiscard]] bool is_inside(const Run& run) const {
    return std::ranges::all_of(
        at(to_vector(run.parameters)).states(),
        [](const ConstraintState& state) { return state.is_met && !state.active; });
  }

  [[nodiscard]] Result with_states(Result result) const {
    const Vector x = to_vector(result.parameters);
    result.constraints =
        at(x).states(result.converged() ? Vector::Zero(x.size() + constraints_.size()) : Vector());
    return result;
  }

  /// The same curve, with like terms in the order that breaks the constraints least.
  [[nodiscard]] Vector with_terms_exchanged(Vector x) const {
    if (problem_.model.function || problem_.model.indexing) return x;
    const std::unique_ptr<Objective> violation = at(x).violation();
    double least = violation->evaluate(x, Need::value).value;
    for (std::size_t g = 0; g < relaxed_joint_.parts().size() && least > 0;) {
      const std::vector<Index> places = relaxed_joint_.places(g);
      const double before = least;
      for (const Vector& exchanged : all_exchanges(problem_.model, x(places))) {
        Vector trial = x;
        trial(places) = exchanged;
        const double value = violation->evaluate(trial, Need::value).value;
        if (!(value < least)) continue;
        least = value;
        x = std::move(trial);
        break;
      }
      if (least == before) ++g;
    }
    return x;
  }

  /// Moves each start to the end of a rough descent, and keeps those that deserve a verdict.
  void keep_promising(std::vector<Minimum>& starts, const Result& best) {
    SearchedFit search(problem_, relaxed_joint_, local_);
    for (Minimum& start : starts) {
      const Point end = search.after_steps(to_vector(start.parameters), kRoughSteps);
      start = {to_std(end.x), end.usable() ? end.value : kInfinity, 1};
    }
    std::ranges::stable_sort(starts, {}, &Minimum::objective);
    if (!is_global_) starts.resize(std::min(starts.size(), kMostFinished));
    std::erase_if(starts, [&](const Minimum& start) {
      return !is_global_ && best.converged() &&
             !problem_.is_lower(start.objective, best.objective, kSmallGain);
    });
  }

  void add_rivals(const Vector& x, std::vector<Minimum>& starts) {
    const auto add = [&](const Vector& start) { starts.push_back({to_std(start), kNaN, 1}); };
    if (to_std(x) != starts[0].parameters) add(x);
    // Two rates may trade values and give the same curve, once an amplitude has followed.
    const ConstraintValues values = constraints_.values_and_slopes(x, local_.setting().box);
    const Vector violations = constraints_.violations(values.values);
    Vector traded = x;
    for (const std::vector<Triplet>& slopes : slopes_by_row(values)) {
      if (slopes.size() == 2 && violations(slopes[0].row) != 0)
        std::swap(traded(slopes[0].column), traded(slopes[1].column));
    }
    if (traded != x) add(traded);

    const PartialStart& given = problem_.given;
    const bool has_full_start = std::count(given.begin(), given.end(), std::nullopt) == 0;
    if (has_full_start) {
      Vector start(given.size());
      for (Index i = 0; i < start.size(); ++i) start(i) = given[i].value_or(0);
      add(relaxed_joint_.for_every_group(start));
    }
    // On a sphere or a hyperbola, the other minimum is opposite.
    if (problem_.is_convex()) add(-x);
  }

  void add_searched_rivals(std::vector<Minimum>& starts) {
    if (relaxed_joint_.policy().search_rows == 0 || problem_.is_convex()) return;
    const auto add = [&](const Vector& start) { starts.push_back({to_std(start), kNaN, 1}); };
    SearchedFit search(relaxed_, relaxed_joint_, free_);
    constexpr std::size_t kMostRivals = 8;
    const FoundStart found =
        search.find({.given = PartialStart(problem_.given.size()),
                     .effort = is_global_ ? Effort::thorough : Effort::normal});
    for (std::size_t k = 0; k < found.minima.size() && (is_global_ || k < kMostRivals); ++k)
      add(with_terms_exchanged(to_vector(found.minima[k].parameters)));
    // The fit without constraints may have run off, and its rivals with it.
    const FoundStart drawn = search.find({.given = relaxed_.given, .effort = Effort::draw_only});
    if (!drawn.minima.empty()) add(to_vector(drawn.minima[0].parameters));
  }

  const Problem& problem_;
  LocalFit& local_;
  bool is_global_;
  const Constraints& constraints_;
  Problem relaxed_;  ///< With the implied bounds.
  Joint relaxed_joint_;
  LocalFit free_;  ///< It ignores the constraints.
};

}  // namespace

Result fit_under_constraints(const Problem& problem, const Joint& joint, LocalFit& local,
                             FitBy fit_freely) {
  return ConstrainedFit(problem, joint, local).run(fit_freely);
}

}  // namespace talweg
