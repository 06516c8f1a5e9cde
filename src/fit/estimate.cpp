#include "fit/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fit/fit_objective.hpp"
#include "rows/sample.hpp"
#include "solve/compare.hpp"
#include "start/search.hpp"

namespace talweg {
namespace {

using Effort = StartSearch::Effort;

/// Whether the user has left the way to the minimum to us.
bool has_free_hand(const Options& options) {
  return methods_of(options).front() == Method::automatic && !is_comparison(options.compare) &&
         !options.steps;
}

class Estimator {
 public:
  Estimator(const Problem& problem, const RowSet& rows)
      : problem_(problem),
        options_(problem.options.solver),
        data_(*problem.compiled, rows, problem.one_of_many) {
    options_.global = false;
  }

  Result run() {
    const PartialStart& given = problem_.given;
    const auto missing = std::count(given.begin(), given.end(), std::nullopt);
    Vector start(given.size());
    for (Index i = 0; i < start.size(); ++i) start(i) = given[i].value_or(0);
    const bool convex = is_convex();

    if (problem_.options.solver.global) {
      StartSearch request{.given = PartialStart(given.size()), .effort = Effort::thorough};
      if (missing == 0) request.known = {start};
      return counted(search(request));
    }
    // A linear predictor has one minimum, which any start leads to if the loss is defined there.
    if (missing == 0 || convex) {
      Result local = descend_from(start);
      if (missing == 0 && std::isnan(local.objective)) return counted(std::move(local));
      if (!std::isnan(local.objective)) {
        if (convex) return counted(std::move(local));
        const bool blind = local.converged() && left_a_plateau(start, to_vector(local.parameters));
        restore_signs_of(start, local);
        return counted(second_opinion(std::move(local), blind));
      }
    }
    const bool watched =
        options_.rate || !options_.compare.rates.empty() || options_.compare.scan_rates;
    Result found = search({.given = given, .effort = watched ? Effort::draw_only : Effort::normal});
    return counted(missing < std::ssize(given) ? second_opinion(std::move(found))
                                               : std::move(found));
  }

  Result descend_from(const Vector& start) {
    const Vector near = approach_on_sample(start);
    Result result = descend_on_all_rows(near, /*from_sample=*/near != start);
    const bool misled =
        near != start && !result.converged() && result.status != Status::interrupted;
    if (misled) return descend_on_all_rows(start);
    return result;
  }

  Result counted(Result&& result) const {
    result.work = work_;
    problem_.monitor.mark_if_stopped(result);
    return std::move(result);
  }

 private:
  [[nodiscard]] bool is_convex() const {
    return problem_.compiled->is_linear() && problem_.options.loss != Loss::cauchy;
  }

  Result descend_on_all_rows(const Vector& start, bool from_sample = false) {
    Result result = solve_penalised(
        [&] {
          return std::make_unique<FitObjective>(*problem_.compiled, data_,
                                                from_sample || is_convex());
        },
        start, problem_.setting(), options_, penalty_of(problem_));
    work_ += result.work;
    return result;
  }

  /// On many rows, the early steps are taken on a sample, so that few passes read every row.
  Vector approach_on_sample(const Vector& start) {
    const CompiledModel& model = *problem_.compiled;
    const std::size_t count = std::max<std::size_t>(8192, 100 * problem_.size());
    const bool direct = model.is_linear() && model.is_least_squares();
    if (data_.rows.count() < 8 * count || direct || !has_free_hand(options_) || options_.history ||
        problem_.is_penalised())
      return start;
    Random random(options_.seed);
    const RowSubset sample = data_.rows.take(stratified_sample(data_.rows.count(), count, random));
    const LocalRows sample_rows(sample.rows());
    const FitRows sample_data(model, sample_rows);
    FitObjective objective(model, sample_data, is_convex());
    objective.expect_sampling_noise();
    const Run run = descend(objective, start, problem_.setting(), {.steps = 200});
    work_ += run.work;
    return run.converged() || run.status == Status::interrupted ? to_vector(run.parameters) : start;
  }

  /// A width that enters only squared may cross zero on the way; it gets its first sign back.
  void restore_signs_of(const Vector& start, Result& result) {
    const Vector end = to_vector(result.parameters);
    const bool crossed = (start.array() * end.array() < 0).any();
    if (!crossed || !result.converged() || !has_free_hand(options_) || options_.history) return;
    FitObjective objective(*problem_.compiled, data_);
    Vector x = end;
    for (Index i = 0; i < x.size(); ++i) {
      if (!(start(i) * x(i) < 0)) continue;
      x(i) = -x(i);
      const Point mirrored = objective.evaluate(x, Need::value);
      if (!(std::abs(mirrored.value - result.objective) <= 4 * mirrored.noise)) x(i) = -x(i);
    }
    work_ += objective.work();
    if (x == end || problem_.box.project(x) != x) return;
    Result mirrored = descend_on_all_rows(x);
    mirrored.iterations += result.iterations;
    if (mirrored.converged()) result = std::move(mirrored);
  }

  /// Whether a parameter ended far from a start where it had no effect. Where it landed is chance.
  bool left_a_plateau(const Vector& start, const Vector& end) {
    if (problem_.one_of_many) return false;
    const Eigen::ArrayXd size = start.array().abs();
    const auto far = ((end - start).array().abs() > 5 * size && size > 0).eval();
    if (!far.any() || !has_free_hand(options_)) return false;
    FitObjective objective(*problem_.compiled, data_);
    const Point point = objective.evaluate(start, Need::gradient);
    work_ += objective.work();
    return point.usable() &&
           (far && point.gradient.array().abs() * size < kEpsilon * point.value).any();
  }

  /// If the user's start led nowhere, or was `blind`, a free search takes over.
  Result second_opinion(Result first, bool blind = false) {
    if ((first.converged() && !blind) || first.status == Status::interrupted ||
        !has_free_hand(options_))
      return first;
    Result second = search({.given = PartialStart(problem_.size())});
    if (first.converged() && !second.converged()) return first;
    const double margin = second.converged() && !first.converged() ? 1e-9 : -1e-9;
    if (!std::isnan(first.objective) && !(second.objective < first.objective * (1 + margin)))
      return first;
    second.notes.push_back(fmt::format(
        "the descent from your start {}, so a search for starting values took over",
        blind ? "began on a plateau" : fmt::format("ended as {}", to_string(first.status))));
    return second;
  }

  Result search(const StartSearch& request) {
    FoundStart found = search_for_start(problem_, data_.rows, request);
    work_ += found.work;
    if (found.minima.empty()) {
      Result none = result_from(
          {.message = "the model is not finite on every row at any starting values that were tried",
           .parameters = std::vector<double>(problem_.size(), kNaN),
           .objective = kNaN},
          problem_.setting());
      return none;
    }
    if (request.effort == Effort::thorough) return list_minima(found.minima);

    // The sample may have ranked near ties wrongly, and the best may not be a true minimum.
    constexpr std::size_t kMostFinished = 3;
    const bool sampled = found.rows_searched < data_.rows.count();
    Result best = descend_from(to_vector(found.minima[0].parameters));
    for (std::size_t i = 1;
         i < std::min(found.minima.size(), kMostFinished) && has_free_hand(options_); ++i) {
      const double margin = sampled ? 0.02 : 1e-3;
      const bool close = found.minima[i].objective <= found.minima[0].objective * (1 + margin);
      if (!close && !std::isnan(best.objective)) break;
      if (problem_.monitor.stopped() || !is_promising(to_vector(found.minima[i].parameters), best))
        continue;
      Result other = descend_from(to_vector(found.minima[i].parameters));
      const double needed = other.converged() && !best.converged() ? 1 + 1e-9 : 1 - 1e-9;
      if (other.objective < best.objective * needed || std::isnan(best.objective))
        best = std::move(other);
    }
    return best;
  }

  /// Whether a few steps from x come near the best result; it saves long descents
  /// on many rows.
  bool is_promising(const Vector& x, const Result& best) {
    FitObjective objective(*problem_.compiled, data_);
    if (!objective.traits().expensive || !best.converged()) return true;
    const Point point = descend_roughly(objective, x, problem_.setting(), 4, 1e-7);
    work_ += objective.work();
    return point.value < best.objective * (1 + 1 / static_cast<double>(data_.rows.count()));
  }

  Result list_minima(const std::vector<Minimum>& rough) {
    std::vector<Minimum> minima;
    std::optional<Result> best;
    for (const Minimum& start : rough) {
      Result end = descend_from(to_vector(start.parameters));
      const auto same = std::find_if(minima.begin(), minima.end(), [&](const Minimum& known) {
        return std::abs(known.objective - end.objective) <= 1e-9 * known.objective;
      });
      if (same != minima.end()) same->times_reached += start.times_reached;
      if (same == minima.end() && end.converged())
        minima.push_back({end.parameters, end.objective, start.times_reached});
      if (!best || end.objective < best->objective * (1 - 1e-9) || std::isnan(best->objective))
        best = std::move(end);
      if (problem_.monitor.stopped()) break;
    }
    std::stable_sort(minima.begin(), minima.end(),
                     [](const Minimum& a, const Minimum& b) { return a.objective < b.objective; });
    best->minima = std::move(minima);
    best->notes.emplace_back(
        "this is the best fit that the search found, which is no proof that none is better");
    return *best;
  }

  const Problem& problem_;
  Options options_;
  FitRows data_;
  Work work_;
};

}  // namespace

Result estimate(const Problem& problem, const RowSet& rows) {
  return Estimator(problem, rows).run();
}

Result estimate_from(const Problem& problem, const RowSet& rows, const Vector& start) {
  Estimator estimator(problem, rows);
  return estimator.counted(estimator.descend_from(start));
}

Penalty penalty_of(const Problem& problem) {
  return {problem.options.l1 * problem.penalised, problem.options.l2 * problem.penalised};
}

}  // namespace talweg
