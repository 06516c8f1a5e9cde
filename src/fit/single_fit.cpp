#include "fit/single_fit.hpp"

#include <algorithm>

#include "fit/estimate.hpp"
#include "fit/separation.hpp"
#include "fit/summary.hpp"
#include "rows/median.hpp"

namespace talweg {
namespace {

/// The scale at which the loss is 95% as efficient as least squares on normal noise, from the
/// median size of the residuals (Holland and Welsch, 1977).
double efficient_scale(const Problem& problem, const Joint& joint, const Vector& x) {
  constexpr double kMedianOfNormal = 0.6744897501960817;
  const double median = median_by_tallies(joint.row_count(), [&](const Bins& bins) {
    Tally all(bins.count);
    for (std::size_t g = 0; g < joint.groups().size(); ++g) {
      const Vector own = x(joint.places(g));
      merge_tallies(all, joint.groups()[g]->tally(problem.residual(), as_span(own), bins));
    }
    return all;
  });
  return (problem.options.loss == Loss::huber ? 1.345 : 2.385) * median / kMedianOfNormal;
}

}  // namespace

Problem settle_loss_scale(
    const Problem& problem, const Joint& joint, Result& result,
    const std::function<Result(const Problem&, const Vector& from, bool first)>& refit) {
  constexpr int kMostRounds = 50;
  double scale = problem.loss_scale;
  const bool wanted = is_robust(problem.options.loss) && !problem.options.loss_scale;
  for (int round = 0; wanted && round < kMostRounds && std::isfinite(result.objective); ++round) {
    if (problem.monitor.stopped()) break;
    const Vector x = to_vector(result.parameters);
    const double next = efficient_scale(problem, joint, x);
    if (!(next > 0) || std::abs(next - scale) <= 1e-7 * scale) break;
    Result refitted = refit(problem.with_loss_scale(next), x, round == 0);
    result.work = refitted.work += result.work;
    // A refit that was cut short may have started afresh, and be far worse than the last.
    if (problem.monitor.stopped()) break;
    scale = next;
    result = std::move(refitted);
  }
  problem.monitor.mark_if_stopped(result);
  return wanted ? problem.with_loss_scale(scale) : problem;
}

Estimate estimate_with_errors(const Problem& given, const RowSet& rows) {
  const Joint joint(given, {&rows}, {}, std::vector<bool>(given.size(), true));
  Result result = estimate(given, rows);
  // Outliers can lead least squares into the wrong basin, so the first robust fit starts afresh.
  const Problem problem = settle_loss_scale(
      given, joint, result, [&](const Problem& rescaled, const Vector& from, bool first) {
        return first ? estimate(rescaled, rows) : estimate_from(rescaled, rows, from);
      });
  report_separation(problem, rows, result);

  Uncertainty uncertainty = assess_uncertainty(problem, joint, result);
  result.work += uncertainty.work;
  problem.monitor.mark_if_stopped(result);
  return {std::move(result), std::move(uncertainty), problem.loss_scale};
}

FitResult fit_rows(const Problem& given, const RowSet& rows) {
  Estimate found = estimate_with_errors(given, rows);
  const Problem problem =
      found.loss_scale == given.loss_scale ? given : given.with_loss_scale(found.loss_scale);
  const Joint joint(problem, {&rows}, {}, std::vector<bool>(given.size(), true));
  FitResult result{std::move(found.result)};
  add_uncertainty(result, found.uncertainty, joint.places(0));
  add_statistics(result, problem, joint, to_vector(result.parameters), found.uncertainty.rank);
  return result;
}

}  // namespace talweg
