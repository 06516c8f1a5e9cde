#include "fit/searched_fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solve/search/runs.hpp"
#include "solve/short_descents.hpp"
#include "start/shared_search.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

/// Two finished descents to one minimum have objectives that agree to this share.
constexpr double kSameMinimum = 1e-9;

/// Its objective is as low as a descent cares to go, and says nothing of the fit.
bool is_degenerate(const Result& result) {
  return result.reason == Reason::spike || result.reason == Reason::collapse;
}

}  // namespace

bool beats(const Problem& problem, const Result& challenger, const Result& holder) {
  if (std::isnan(holder.objective)) return true;
  if (is_feasible(challenger) != is_feasible(holder)) return is_feasible(challenger);
  if (is_degenerate(challenger) != is_degenerate(holder))
    return is_degenerate(holder) && challenger.converged();
  const double margin =
      challenger.converged() && !holder.converged() ? -kSameMinimum : kSameMinimum;
  return problem.is_lower(challenger.objective, holder.objective, margin);
}

FoundStart SearchedFit::find(const StartSearch& request) {
  FoundStart found = search_for_start(problem_, joint_, request);
  local_.work() += found.work;
  return found;
}

Result SearchedFit::finish(const FoundStart& found, Effort effort) {
  if (found.minima.empty()) {
    return result_from(
        {.reason = Reason::unusable_start,
         .message = "the model is not finite on every row at any starting values that were tried",
         .parameters = std::vector<double>(joint_.size(), kNaN),
         .objective = kNaN},
        local_.setting());
  }
  Result best = effort == Effort::thorough ? finish_all(found.minima) : finish_best(found);
  if (found.twins && best.converged() && !problem_.constraints) {
    const std::vector<std::string>& names = problem_.model.parameters;
    best.notes.push_back(fmt::format(
        "{} and {} can trade values and give the same curve, so the data cannot tell which is "
        "which; {} or {} chooses",
        printable(names[found.twins->first]), printable(names[found.twins->second]), Option::start,
        Option::bounds));
  }
  return best;
}

/// The search may have ranked near ties wrongly, and its best may not be a true minimum.
Result SearchedFit::finish_best(const FoundStart& found) {
  // An objective on kSearchRows rows is uncertain by sqrt(2/kSearchRows), which is about twice
  // the first. The second is what a rough descent may have left in a slow valley.
  constexpr double kTieOnSample = 0.02;
  constexpr double kTie = 1e-3;
  const double tie = found.rows_searched < joint_.row_count() ? kTieOnSample : kTie;
  const std::size_t count =
      is_automatic(problem_.options.solver) ? std::min(found.minima.size(), kMostFinished) : 1;
  Result best = local_.descend_from(to_vector(found.minima[0].parameters));
  for (const Minimum& rival : std::span(found.minima).first(count).subspan(1)) {
    const bool close = !problem_.is_lower(found.minima[0].objective, rival.objective, tie);
    if ((!close && !std::isnan(best.objective) && !is_degenerate(best)) ||
        problem_.monitor.stopped())
      break;
    const Vector start = to_vector(rival.parameters);
    if (!is_promising(start, best)) continue;
    Result other = local_.descend_from(start);
    if (beats(problem_, other, best)) best = std::move(other);
  }
  return best;
}

/// Whether a few steps from x come within a row's share of the best result. It saves long
/// descents on many rows.
bool SearchedFit::is_promising(const Vector& x, const Result& best) {
  if (!joint_.policy().spares_probes || !best.converged()) return true;
  return problem_.is_lower(after_few_steps(x), best.objective,
                           -1 / static_cast<double>(joint_.row_count()));
}

double SearchedFit::after_few_steps(const Vector& x) {
  constexpr std::int64_t kFewSteps = 4;
  return after_steps(x, kFewSteps).value;
}

Point SearchedFit::after_steps(const Vector& x, std::int64_t most) {
  const auto objective = joint_.objective(*problem_.compiled);
  Point point = descend_roughly(*objective, x, local_.setting(), most);
  local_.work() += objective->work();
  return point;
}

Result SearchedFit::finish_all(const std::vector<Minimum>& rough) {
  std::vector<Minimum> minima;
  Result best{{.objective = kNaN}};
  for (const Minimum& start : rough) {
    Result end = local_.descend_from(to_vector(start.parameters));
    const auto same = std::find_if(minima.begin(), minima.end(), [&](const Minimum& known) {
      return std::abs(known.objective - end.objective) <=
             kSameMinimum * problem_.compiled->scale_of(known.objective);
    });
    if (same != minima.end()) same->times_reached += start.times_reached;
    if (same == minima.end() && end.converged())
      minima.push_back({end.parameters, end.objective, start.times_reached});
    if (beats(problem_, end, best)) best = std::move(end);
    if (problem_.monitor.stopped()) break;
  }
  std::stable_sort(minima.begin(), minima.end(),
                   [](const Minimum& a, const Minimum& b) { return a.objective < b.objective; });
  best.minima = std::move(minima);
  best.notes.emplace_back(
      "this is the best fit that the search found, which is no proof that none is better");
  return best;
}

}  // namespace talweg
