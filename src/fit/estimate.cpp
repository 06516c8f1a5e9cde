#include "fit/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fit/local_fit.hpp"
#include "solve/search/runs.hpp"
#include "solve/short_descents.hpp"
#include "start/pattern.hpp"
#include "start/routes.hpp"
#include "start/shared_search.hpp"
#include "start/term_by_term.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

/// Two finished descents to one minimum have objectives that agree to this share.
constexpr double kSameMinimum = 1e-9;

/// Between equals, the one that converged wins, and otherwise the holder.
bool beats(const Result& challenger, const Result& holder) {
  if (std::isnan(holder.objective)) return true;
  const double margin =
      challenger.converged() && !holder.converged() ? kSameMinimum : -kSameMinimum;
  return challenger.objective < holder.objective * (1 + margin);
}

Result after_takeover(Result result, std::string_view fault) {
  result.notes.push_back(fmt::format(
      "the descent from your start {}, so a search for starting values took over", fault));
  return result;
}

class Estimator {
 public:
  Estimator(const Problem& problem, const Joint& joint)
      : problem_(problem),
        joint_(joint),
        options_(problem.options.solver),
        local_(problem, joint) {}

  Result run() {
    refuse_tiny_data();
    const PartialStart& given = problem_.given;
    const auto missing = std::count(given.begin(), given.end(), std::nullopt);
    const bool can_search = joint_.policy().search_rows > 0;
    Vector parameters(given.size());
    for (Index i = 0; i < parameters.size(); ++i)
      parameters(i) = given[i].value_or(can_search ? 0 : 1);
    const Vector start = joint_.for_every_group(parameters);

    if (options_.global && can_search) {
      StartSearch request{.given = PartialStart(given.size()), .effort = Effort::thorough};
      if (missing == 0) request.known = {parameters};
      return search(request);
    }
    if (problem_.is_convex()) {
      // Any start leads to the one minimum, if the loss is defined there.
      Result local = local_.descend_from(start);
      if (missing == 0 || !std::isnan(local.objective)) return local;
    } else if (missing == 0 || !can_search) {
      return from_full_start(start);
    }
    const Effort effort = has_rate(options_) ? Effort::draw_only : Effort::normal;
    const FoundStart found = find({.given = given, .effort = effort});
    if (missing == std::ssize(given) || !may_search_again()) return finish(found, effort);
    return from_partial_start(found);
  }

  Result descend_from(const Vector& start) { return local_.descend_from(start); }

  Result with_all_work(Result result) {
    result.work = local_.work();
    problem_.monitor.mark_if_stopped(result);
    return result;
  }

 private:
  void refuse_tiny_data() const {
    constexpr double kLeastMagnitude = 1e-135;  // The square of its rounding error is still normal.
    if (problem_.model.function) return;
    for (const FitRows& part : joint_.parts()) {
      if (part.magnitude >= kLeastMagnitude) continue;
      const Extremes range =
          part.rows.extremes(problem_.compiled->magnitude(), {}, 0, part.rows.count());
      refuse_if(range.least < 0 || range.greatest > 0,
                "the response is under {:g}, which is too small to square; multiply it by a "
                "constant, as in 1e100*y ~ ...",
                kLeastMagnitude);
    }
  }

  /// Why the fit from a start is compared with a search.
  enum class Start { partial, failed, on_plateau, in_doubt };

  /// Terms that have missed their peaks can take thousands of steps, which with many parameters
  /// cost far more than a search.
  [[nodiscard]] bool searches_if_slow() const {
    constexpr std::size_t kManyParameters = 12;
    return may_search_again() && problem_.size() >= kManyParameters;
  }

  /// The fit with no start, if it is lower and leaves only noise.
  std::optional<Result> take_over_from_slow_descent(double objective) {
    Result free = search({.given = PartialStart(problem_.size())});
    if (!free.converged() || !(free.objective < objective * (1 - kSameFit)) ||
        leaves_any_pattern(free))
      return std::nullopt;
    return after_takeover(std::move(free), "made slow progress");
  }

  Result from_partial_start(const FoundStart& found) {
    if (searches_if_slow() && !found.minima.empty()) {
      const Point trial = after_steps(to_vector(found.minima[0].parameters), kRoughSteps);
      if (leaves_any_pattern(trial.x)) {
        if (std::optional<Result> free = take_over_from_slow_descent(trial.value)) return *free;
      }
    }
    Result aided = finish(found, Effort::normal);
    if (aided.status == Status::interrupted || (problem_.is_one_of_many && aided.converged()))
      return aided;
    return against_free_search(std::move(aided), Start::partial);
  }

  Result from_full_start(const Vector& start) {
    constexpr std::int64_t kStepsBeforeSearch = 200;
    Result local = searches_if_slow() ? local_.descend_from(start, kStepsBeforeSearch)
                                      : local_.descend_from(start);
    if (searches_if_slow() && local.status == Status::step_limit) {
      if (std::optional<Result> free = take_over_from_slow_descent(local.objective)) return *free;
      Result rest = local_.descend_from(to_vector(local.parameters));
      prepend_steps(std::move(local), rest);
      local = std::move(rest);
    }
    if (std::isnan(local.objective)) return local;

    const bool by_chance =
        local.converged() && began_on_plateau(start, to_vector(local.parameters));
    local_.restore_names(start, local);
    if (!may_search_again() || local.status == Status::interrupted) return local;
    if (!local.converged()) return against_free_search(std::move(local), Start::failed);
    if (by_chance) return against_free_search(std::move(local), Start::on_plateau);
    return is_in_doubt(local) ? against_free_search(std::move(local), Start::in_doubt) : local;
  }

  /// Whether a minimum shows signs of not being the lowest.
  [[nodiscard]] bool is_in_doubt(const Result& result) const {
    if (problem_.is_one_of_many) return false;
    // A breakpoint has a minimum between almost any two rows.
    return result.reason != Reason::minimum || problem_.compiled->may_have_kinks() ||
           leaves_any_pattern(result) ||
           (joint_.is_plain() && has_weak_term(problem_.model, result, joint_.row_count()));
  }

  [[nodiscard]] bool may_search_again() const {
    return is_automatic(options_) && joint_.policy().search_rows > 0;
  }

  /// Whether a parameter ended far from a start where it had no effect. Where it landed is chance.
  bool began_on_plateau(const Vector& start, const Vector& end) {
    constexpr double kFar = 5;  // Times the start's own size.
    if (problem_.is_one_of_many || !may_search_again()) return false;
    const Eigen::ArrayXd size = start.array().abs();
    const auto far = ((end - start).array().abs() > kFar * size && size > 0).eval();
    if (!far.any()) return false;
    const auto objective = joint_.objective(*problem_.compiled);
    const Point point = objective->evaluate(start, Need::gradient);
    local_.work() += objective->work();
    return point.usable() &&
           (far && point.gradient.array().abs() * size < kEpsilon * point.value).any();
  }

  /// Of many groups, a few stand for all.
  [[nodiscard]] bool leaves_any_pattern(const Result& result) const {
    return leaves_any_pattern(to_vector(result.parameters));
  }

  [[nodiscard]] bool leaves_any_pattern(const Vector& x) const {
    constexpr std::size_t kMostGroups = 8;
    const std::size_t groups = joint_.parts().size();
    for (std::size_t g = 0; g < groups; g += 1 + groups / kMostGroups) {
      if (leaves_pattern(problem_, joint_.parts()[g].rows, joint_.parameters_of(g, x))) return true;
    }
    return false;
  }

  /// A start must not make a fit worse, yet it may be there to choose a minimum, such as the
  /// smaller of two peaks. So a lower fit wins only if the start led to no minimum, if that fit
  /// leaves nothing to explain, or if the user's values lead to it too.
  Result against_free_search(Result aided, Start start) {
    const Effort effort = start == Start::in_doubt ? Effort::quick : Effort::normal;
    const FoundStart found = find({.given = PartialStart(problem_.size()), .effort = effort});
    if (start == Start::in_doubt && !may_beat(found, aided)) return aided;
    Result free = finish(found, effort);
    if (free.status == Status::interrupted || !beats(free, aided)) return aided;
    if (const auto fault = why_start_loses(aided, free, start))
      return after_takeover(std::move(free), *fault);
    return has_lower_loss(free, aided) ? near_start(std::move(aided), free) : aided;
  }

  static bool has_lower_loss(const Result& a, const Result& b) {
    return a.objective < b.objective * (1 - kSmallGain);
  }

  /// For a `free` fit that beats the `aided` one.
  [[nodiscard]] std::optional<std::string> why_start_loses(const Result& aided, const Result& free,
                                                           Start start) const {
    if (!aided.converged()) return fmt::format("ended as {}", to_string(aided.status));
    if (start == Start::on_plateau && free.converged()) return "began on a plateau";
    const bool is_answer =
        free.converged() || start == Start::partial || aided.reason == Reason::one_of_equal_minima;
    if (is_answer && has_lower_loss(free, aided) && !leaves_any_pattern(free))
      return "ended in a worse minimum";
    return std::nullopt;
  }

  /// The user's values, with the rest from the `free` fit, may lead lower than they did before.
  Result near_start(Result aided, const Result& free) {
    Result mixed = local_.descend_from(with_given_values(to_vector(free.parameters)));
    if (mixed.converged() && beats(mixed, aided)) aided = std::move(mixed);
    if (free.converged() && free.objective < aided.objective * (1 - kSameFit)) {
      aided.notes.push_back(fmt::format(
          "this is the minimum near your start; a search that ignores it finds a lower one, with "
          "{:.5g} times the loss",
          free.objective / aided.objective));
    }
    return aided;
  }

  /// A frequency has minima a cycle apart, far closer than anyone could give it. So it stays if it
  /// is near the given one.
  [[nodiscard]] Vector with_given_values(Vector x) const {
    constexpr double kNear = 0.25;  // Half way to the next harmonic, and half again.
    const Model& model = problem_.model;
    std::vector<bool> is_frequency(problem_.size());
    for (const ParameterRoutes& planned : plan_routes(model.graph, model.prediction, model.response,
                                                      std::vector(problem_.size(), true)))
      is_frequency[planned.parameter] = planned.routes.front().site == Route::Site::angle;
    for (std::size_t g = 0; g < joint_.parts().size(); ++g) {
      const std::vector<Index> places = joint_.places(g);
      for (std::size_t i = 0; i < places.size(); ++i) {
        double& value = x(places[i]);
        const double given = problem_.given[i].value_or(value);
        if (!is_frequency[i] || std::abs(value - given) > kNear * std::abs(given)) value = given;
      }
    }
    return x;
  }

  Result search(const StartSearch& request) { return finish(find(request), request.effort); }

  FoundStart find(const StartSearch& request) {
    FoundStart found = search_for_start(problem_, joint_, request);
    local_.work() += found.work;
    return found;
  }

  Result finish(const FoundStart& found, Effort effort) {
    if (found.minima.empty()) {
      return result_from(
          {.reason = Reason::unusable_start,
           .message = "the model is not finite on every row at any starting values that were tried",
           .parameters = std::vector<double>(joint_.size(), kNaN),
           .objective = kNaN},
          local_.setting());
    }
    Result best = effort == Effort::thorough ? finish_all(found.minima) : finish_best(found);
    if (found.twins && best.converged()) {
      const std::vector<std::string>& names = problem_.model.parameters;
      best.notes.push_back(fmt::format(
          "{} and {} can trade values and give the same curve, so the data cannot tell which is "
          "which; {} or {} chooses",
          printable(names[found.twins->first]), printable(names[found.twins->second]),
          Option::start, Option::bounds));
    }
    return best;
  }

  /// The search may have ranked near ties wrongly, and its best may not be a true minimum.
  Result finish_best(const FoundStart& found) {
    // An objective on kSearchRows rows is uncertain by sqrt(2/kSearchRows), which is about twice
    // the first. The second is what a rough descent may have left in a slow valley.
    constexpr double kTieOnSample = 0.02;
    constexpr double kTie = 1e-3;
    const double tie = found.rows_searched < joint_.row_count() ? kTieOnSample : kTie;
    const std::size_t count =
        is_automatic(options_) ? std::min(found.minima.size(), kMostFinished) : 1;
    Result best = local_.descend_from(to_vector(found.minima[0].parameters));
    for (const Minimum& rival : std::span(found.minima).first(count).subspan(1)) {
      const bool close = rival.objective <= found.minima[0].objective * (1 + tie);
      if ((!close && !std::isnan(best.objective)) || problem_.monitor.stopped()) break;
      const Vector start = to_vector(rival.parameters);
      if (!is_promising(start, best)) continue;
      Result other = local_.descend_from(start);
      if (beats(other, best)) best = std::move(other);
    }
    return best;
  }

  /// Whether a few steps from x come within a row's share of the best result. It saves long
  /// descents on many rows.
  bool is_promising(const Vector& x, const Result& best) {
    if (!joint_.policy().spares_probes || !best.converged()) return true;
    return after_few_steps(x) < best.objective * (1 + 1 / static_cast<double>(joint_.row_count()));
  }

  /// A search mostly finds the holder's own minimum again, which needs no second verdict.
  bool may_beat(const FoundStart& found, const Result& holder) {
    return !found.minima.empty() && after_few_steps(to_vector(found.minima[0].parameters)) <
                                        holder.objective * (1 - kSmallGain);
  }

  double after_few_steps(const Vector& x) {
    constexpr std::int64_t kFewSteps = 4;
    return after_steps(x, kFewSteps).value;
  }

  Point after_steps(const Vector& x, std::int64_t most) {
    const auto objective = joint_.objective(*problem_.compiled);
    Point point = descend_roughly(*objective, x, local_.setting(), most);
    local_.work() += objective->work();
    return point;
  }

  Result finish_all(const std::vector<Minimum>& rough) {
    std::vector<Minimum> minima;
    Result best{{.objective = kNaN}};
    for (const Minimum& start : rough) {
      Result end = local_.descend_from(to_vector(start.parameters));
      const auto same = std::find_if(minima.begin(), minima.end(), [&](const Minimum& known) {
        return std::abs(known.objective - end.objective) <= kSameMinimum * known.objective;
      });
      if (same != minima.end()) same->times_reached += start.times_reached;
      if (same == minima.end() && end.converged())
        minima.push_back({end.parameters, end.objective, start.times_reached});
      if (beats(end, best)) best = std::move(end);
      if (problem_.monitor.stopped()) break;
    }
    std::stable_sort(minima.begin(), minima.end(),
                     [](const Minimum& a, const Minimum& b) { return a.objective < b.objective; });
    best.minima = std::move(minima);
    best.notes.emplace_back(
        "this is the best fit that the search found, which is no proof that none is better");
    return best;
  }

  const Problem& problem_;
  const Joint& joint_;
  const Options& options_;
  LocalFit local_;
};

}  // namespace

Result estimate(const Problem& problem, const Joint& joint) {
  Estimator estimator(problem, joint);
  return estimator.with_all_work(estimator.run());
}

Result estimate_from(const Problem& problem, const Joint& joint, const Vector& start) {
  Estimator estimator(problem, joint);
  return estimator.with_all_work(estimator.descend_from(start));
}

}  // namespace talweg
