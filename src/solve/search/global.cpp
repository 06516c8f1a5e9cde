// Rounds of local descents. Each starts from a fresh point or from a variation on the best minima
// so far; the search ends when new records have long stopped coming.
#include "solve/search/global.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solve/search/basins.hpp"
#include "solve/short_descents.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace talweg {
namespace {

/// Proposes the start of one descent.
class Scout {
 public:
  Scout(Objective& objective, const Box& box, const Vector& start, const Basins& basins,
        Random random)
      : objective_(objective),
        box_(box),
        start_(start),
        ranked_(basins.ranked()),
        random_(random) {}

  Vector propose() {
    constexpr std::size_t kLeastKnown = 4;
    const double choice = random_.uniform();
    if (ranked_.empty() || choice < 0.2) return fresh();
    if (choice < 0.42) return scan_one_variable();
    if (choice < 0.65 || ranked_.size() < kLeastKnown) return hop();
    if (choice < 0.8) return shift_by_difference();
    return choice < 0.92 ? cross() : average();
  }

 private:
  /// Uniform between two bounds; otherwise outward from the start, over several decades.
  double draw(Index i) {
    const double low = box_.low_of(i);
    const double high = box_.high_of(i);
    if (std::isfinite(high - low)) {
      const bool spans_decades = low > 0 && high > 1000 * low;
      return spans_decades && random_.chance(0.5) ? random_.log_uniform(low, high)
                                                  : random_.uniform(low, high);
    }
    double x = start_(i) + random_.normal() * spread_ * (start_(i) != 0 ? std::abs(start_(i)) : 1);
    if (x < low) x = 2 * low - x;
    return x > high ? 2 * high - x : x;
  }

  Vector anywhere() {
    spread_ = random_.log_uniform(0.1, 1000);
    Vector x(start_.size());
    for (Index i = 0; i < x.size(); ++i) x(i) = draw(i);
    return x;
  }

  template <class Candidate>
  Vector lowest_of(int count, const Candidate& candidate) {
    Vector best = box_.project(candidate());
    if (count == 1) return best;
    double least = objective_.evaluate(best, Need::value).value;
    for (int k = 1; k < count; ++k) {
      Point point = objective_.evaluate(box_.project(candidate()), Need::value);
      if (point.value < least || std::isnan(least)) {
        least = point.value;
        best = std::move(point.x);
      }
    }
    return best;
  }

  /// One of the better minima, with ranks spread evenly on a log scale.
  const Vector& good(double among = 20) {
    const double count = std::min(among, static_cast<double>(ranked_.size()));
    const auto rank = static_cast<std::size_t>(random_.log_uniform(1, count + 1)) - 1;
    return ranked_[std::min(rank, ranked_.size() - 1)].x;
  }

  const Vector& any_of_best(std::size_t among) {
    return ranked_[random_.below(std::min(among, ranked_.size()))].x;
  }

  Vector fresh() {
    return lowest_of(random_.chance(0.5) ? 1 : 12, [&] { return anywhere(); });
  }

  Vector scan_one_variable() {
    Vector x = good(3);
    const auto i = static_cast<Index>(random_.below(x.size()));
    spread_ = random_.log_uniform(0.1, 1000);
    return lowest_of(random_.chance(0.5) ? 3 : 12, [&] {
      x(i) = draw(i);
      return x;
    });
  }

  /// A jump in a random direction, from very short to a third of the region.
  Vector hop() {
    const Vector& from = good(5);
    const double length = random_.log_uniform(0.002, 0.3);
    const double share = random_.chance(0.5) ? 1 : 2.0 / static_cast<double>(from.size());
    return lowest_of(random_.chance(0.5) ? 1 : 5, [&] {
      Vector x = from;
      const Vector span = anywhere() - anywhere();
      const auto surely = static_cast<Index>(random_.below(x.size()));
      for (Index i = 0; i < x.size(); ++i) {
        if (i == surely || random_.chance(share)) x(i) += length * span(i);
      }
      return x;
    });
  }

  /// Where minima lie on a lattice, the difference of two leads from a third to a fourth.
  Vector shift_by_difference() {
    const double factor = random_.chance(0.5) ? 1 : random_.uniform(0.2, 1);
    return lowest_of(4, [&]() -> Vector {
      const Vector& from = good();
      const Vector& head = any_of_best(30);
      return from + factor * (head - any_of_best(30));
    });
  }

  Vector cross() {
    return lowest_of(4, [&] {
      Vector x = good();
      const Vector& other = any_of_best(60);
      for (Index i = 0; i < x.size(); ++i) x(i) = random_.chance(0.4) ? other(i) : x(i);
      return x;
    });
  }

  /// Minima that surround the bottom of a funnel have it near their mean.
  Vector average() {
    const auto count = static_cast<int>(random_.log_uniform(2, 40));
    Vector sum = Vector::Zero(start_.size());
    for (int k = 0; k < count; ++k) sum += any_of_best(4 * static_cast<std::size_t>(count));
    return sum / count;
  }

  Objective& objective_;
  const Box& box_;
  const Vector& start_;
  const std::vector<Basin>& ranked_;
  Random random_;
  double spread_ = 1;
};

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
        basins_(region_widths(setting_.box, start_)) {}

  Result run() {
    const std::int64_t size = std::min<Index>(start_.size(), 100);
    const std::int64_t patience = 6000 + 1200 * size;
    std::int64_t at_record = 0;
    while (!setting_.monitor.stopped() &&
           work_.evaluations < std::min(at_record + patience, 8 * patience)) {
      if (run_round()) at_record = work_.evaluations;
    }
    return finish();
  }

 private:
  bool run_round() {
    constexpr std::size_t kDescentsPerRound = 16;
    constexpr std::int64_t kSteps = 40;
    setting_.monitor.while_searching(basins_.ranked().empty() ? kNaN : basins_.ranked()[0].value);
    std::vector<Random> streams;
    for (std::size_t i = 0; i < kDescentsPerRound; ++i) streams.push_back(random_.fork());
    std::vector<Point> ends(kDescentsPerRound);
    std::vector<Work> spent(kDescentsPerRound);
    parallel_for(kDescentsPerRound, [&](std::size_t i) {
      if (i > 0 && setting_.monitor.stopped()) return;
      const auto objective = make_objective_();
      const Vector from =
          descents_ + i == 0
              ? start_
              : Scout(*objective, setting_.box, start_, basins_, streams[i]).propose();
      ends[i] = descend_roughly(*objective, from, setting_, kSteps);
      spent[i] = objective->work();
    });

    bool record = false;
    for (std::size_t i = 0; i < kDescentsPerRound; ++i) {
      record |= basins_.add(ends[i]);
      work_ += spent[i];
      if (spent[i].evaluations > 0) ++descents_;
    }
    return record;
  }

  /// The lowest basins are finished and judged, so that only true minima are listed.
  Result finish() {
    constexpr std::size_t kMostListed = 10;
    const std::vector<Basin>& ranked = basins_.ranked();
    std::vector<Run> runs(std::clamp<std::size_t>(ranked.size(), 1, kMostListed));
    parallel_for(runs.size(), [&](std::size_t i) {
      const Plan plan = i == 0 ? plan_ : Plan{.steps = 200, .history = plan_.history};
      runs[i] = descend_(*make_objective_(), ranked.empty() ? start_ : ranked[i].x, setting_, plan);
    });

    std::vector<Minimum> minima;
    std::size_t best = 0;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Run& run = runs[i];
      work_ += run.work;
      const double margin = 1e-12 * std::abs(run.objective);
      const bool sounder = run.converged() && !runs[best].converged();
      if (run.objective < runs[best].objective + (sounder ? margin : -margin)) best = i;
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

    Result result = result_from(std::move(runs[best]), setting_);
    result.minima = std::move(minima);
    result.work = work_;
    result.notes.push_back(fmt::format(
        "this is the lowest point that {} descents found, which is no proof that none is lower",
        descents_));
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
