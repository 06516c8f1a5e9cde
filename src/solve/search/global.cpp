// Rounds of local descents. Each starts from a fresh point or from a variation on the best minima
// so far; the search ends when new records have long stopped coming.
#include "solve/search/global.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solve/constrained/states.hpp"
#include "solve/search/basins.hpp"
#include "solve/search/proposals.hpp"
#include "solve/short_descents.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace talweg {
namespace {

/// Without bounds, the region is ten times the start.
Vector region_widths(const Box& box, const Vector& start) {
  Vector widths(start.size());
  for (Index i = 0; i < start.size(); ++i) {
    const double width = box.high_of(i) - box.low_of(i);
    widths(i) = std::isfinite(width) ? width : 10 * (start(i) != 0 ? std::abs(start(i)) : 1);
  }
  return widths;
}

class GlobalSearch {
 public:
  explicit GlobalSearch(const Task& task)
      : make_objective_(task.make_objective),
        start_(task.start),
        setting_(task.setting),
        plan_(task.plan),
        descend_(task.descend),
        random_(task.plan.seed),
        basins_(region_widths(setting_.box, start_), setting_.goal) {}

  Result run() {
    // Evaluations without a new record, after which the search ends.
    constexpr std::int64_t kPatience = 6000;
    constexpr std::int64_t kPatiencePerVariable = 1200;
    constexpr Index kMostCounted = 100;
    constexpr std::int64_t kPatiencesInAll = 8;
    const std::int64_t patience =
        kPatience + kPatiencePerVariable * std::min(start_.size(), kMostCounted);
    std::int64_t at_record = 0;
    while (!setting_.monitor.stopped() &&
           work_.evaluations < std::min(at_record + patience, kPatiencesInAll * patience)) {
      if (run_round()) at_record = work_.evaluations;
    }
    return setting_.goal == Goal::root ? finish_roots() : finish();
  }

 private:
  bool run_round() {
    constexpr std::size_t kDescentsPerRound = 16;
    constexpr std::int64_t kSteps = 40;
    setting_.monitor.while_searching(
        basins_.ranked().empty() ? kNaN : setting_.sign() * basins_.ranked()[0].value);
    std::vector<Random> streams;
    for (std::size_t i = 0; i < kDescentsPerRound; ++i) streams.push_back(random_.fork());
    std::vector<Point> ends(kDescentsPerRound);
    std::vector<Work> spent(kDescentsPerRound);
    parallel_for(kDescentsPerRound, [&](std::size_t i) {
      if (i > 0 && setting_.monitor.stopped()) return;
      const auto objective = make_objective_();
      const Vector from =
          descents_ + i == 0 ? start_
                             : propose_start(*objective, setting_.box, start_, basins_, streams[i]);
      ends[i] = descend_roughly(*objective, from, setting_, kSteps);
      spent[i] = objective->work();
    });

    bool record = false;
    for (std::size_t i = 0; i < kDescentsPerRound; ++i) {
      record |= setting_.goal == Goal::root && ends[i].usable() && !basins_.has(ends[i].x) &&
                is_root(ends[i].x);
      record |= basins_.add(ends[i]);
      work_ += spent[i];
      if (spent[i].evaluations > 0) ++descents_;
    }
    return record;
  }

  /// The lowest basins are finished and judged, so that only true minima are listed.
  Result finish() {
    constexpr std::size_t kMostListed = 10;
    constexpr std::int64_t kStepsForRunnerUp = 200;  // One that needs more is left off the list.
    constexpr double kSameObjective = 1e-12;         // Two finished descents agree to this.
    const std::vector<Basin>& ranked = basins_.ranked();
    std::vector<Run> runs(std::clamp<std::size_t>(ranked.size(), 1, kMostListed));
    parallel_for(runs.size(), [&](std::size_t i) {
      Plan plan = i == 0 ? plan_ : Plan{.steps = kStepsForRunnerUp, .history = plan_.history};
      plan.starts_near_minimum = !ranked.empty();
      runs[i] = descend_(*make_objective_(), ranked.empty() ? start_ : ranked[i].x, setting_, plan);
    });

    std::vector<Minimum> minima;
    std::size_t best = 0;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Run& run = runs[i];
      work_ += run.work;
      const double margin = kSameObjective * std::abs(run.objective);
      const bool sounder = run.converged() && !runs[best].converged();
      const bool is_lower = run.objective < runs[best].objective + (sounder ? margin : -margin);
      if (is_feasible(run) && (is_lower || !is_feasible(runs[best]))) best = i;
      if (!run.converged()) continue;
      const auto same = std::find_if(minima.begin(), minima.end(), [&](const Minimum& known) {
        return basins_.coincide(to_vector(known.parameters), to_vector(run.parameters));
      });
      const std::int64_t times = ranked.empty() ? 1 : ranked[i].times_reached;
      if (same == minima.end()) {
        minima.push_back({run.parameters, run.objective, times});
      } else {
        same->times_reached += times;
      }
    }
    std::stable_sort(minima.begin(), minima.end(),
                     [](const Minimum& a, const Minimum& b) { return a.objective < b.objective; });

    const bool is_of_maximum = setting_.goal == Goal::maximum;
    const std::string note = fmt::format(
        "this is the {} point that {} descents found, which is no proof that none is {}",
        is_of_maximum ? "highest" : "lowest", descents_, is_of_maximum ? "higher" : "lower");
    return result_of(std::move(runs[best]), std::move(minima), note);
  }

  [[nodiscard]] bool is_root(const Vector& x) const {
    return ConstraintsAtEnd(setting_, x, (x - start_).cwiseAbs()).are_met();
  }

  /// The roots nearest the start are judged, and listed in the order of their variables.
  Result finish_roots() {
    constexpr std::size_t kMostListed = 100;
    constexpr std::size_t kMostUnfinished = 10;  // The lowest of the other ends may be slow roots.
    std::vector<Basin> ends;
    std::size_t unfinished = 0;
    std::ranges::copy_if(basins_.ranked(), std::back_inserter(ends), [&](const Basin& basin) {
      return is_root(basin.x) || unfinished++ < kMostUnfinished;
    });
    if (ends.empty()) ends.push_back({start_, kNaN, 0});
    std::vector<std::pair<Run, std::int64_t>> runs(ends.size());
    parallel_for(runs.size(), [&](std::size_t i) {
      Plan plan = plan_;
      plan.is_silent = i > 0;
      runs[i] = {descend_(*make_objective_(), ends[i].x, setting_, plan), ends[i].times_reached};
    });
    for (const auto& entry : runs) work_ += entry.first.work;
    std::ranges::stable_sort(runs, {}, [&](const auto& entry) {
      return entry.first.converged() ? (to_vector(entry.first.parameters) - start_).norm()
                                     : kInfinity;
    });

    std::vector<Minimum> roots;
    for (const auto& [run, times] : runs) {
      if (!run.converged()) break;
      const Vector x = to_vector(run.parameters);
      // Rounding spreads a multiple root over a stretch, all of which meets the equations.
      const auto same = std::ranges::find_if(roots, [&](const Minimum& known) {
        const Vector other = to_vector(known.parameters);
        return basins_.coincide(x, other) ||
               (basins_.are_near(x, other) && is_root((x + other) / 2));
      });
      if (same != roots.end()) same->times_reached += times;
      if (same == roots.end()) roots.push_back({run.parameters, run.objective, times});
    }
    std::string note =
        fmt::format("{} descents found {} root{}, which is no proof that there is no other",
                    descents_, roots.size(), roots.size() == 1 ? "" : "s");
    if (roots.size() > kMostListed) {
      roots.resize(kMostListed);
      note += fmt::format("; the {} nearest the start are listed", kMostListed);
    }
    std::ranges::sort(roots, {}, &Minimum::parameters);
    return result_of(std::move(runs[0].first), std::move(roots), note);
  }

  Result result_of(Run best, std::vector<Minimum> minima, const std::string& note) {
    Result result = result_from(std::move(best), setting_);
    result.minima = std::move(minima);
    result.work = work_;
    if (result.status != Status::infeasible || setting_.goal == Goal::root)
      result.notes.push_back(note);
    return result;
  }

  const ObjectiveFactory& make_objective_;
  const Vector& start_;
  const Setting& setting_;
  Plan plan_;
  Descend descend_;
  Random random_;
  Basins basins_;
  Work work_;
  std::size_t descents_ = 0;
};

}  // namespace

Result search_globally(const Task& task) { return GlobalSearch(task).run(); }

}  // namespace talweg
