#include "fit/pipeline.hpp"

#include <fmt/format.h>

#include "fit/estimate.hpp"
#include "rows/median.hpp"

namespace talweg {
namespace {

/// From the median size of the residuals, as an estimate of their standard deviation.
double efficient_scale(const Problem& problem, const Joint& joint, const Vector& x) {
  // Each further group's own parameters can make as many residuals zero, so those are left out.
  const std::size_t absorbed =
      std::min(joint.own().size() * (joint.parts().size() - 1), joint.row_count() - 1);
  const auto tally = [&](const Bins& bins) {
    Tally all(bins.count);
    for (std::size_t g = 0; g < joint.parts().size(); ++g) {
      const Vector parameters = joint.parameters_of(g, x);
      merge_tallies(all,
                    joint.parts()[g].rows.tally(problem.residual(), as_span(parameters), bins));
    }
    return all;
  };
  const double median = median_by_tallies(joint.row_count(), tally, absorbed);
  return problem.loss().robust->efficient_scale * median / kMedianOfNormal;
}

/// Goes on from a least-squares result, with the scale and the fit each taken from the other in
/// turn. Returns the scale, which is 0 if most residuals are.
double refit_with_robust_scale(const Problem& problem, const Joint& joint, Result& result) {
  // Seven digits of the scale leave none in doubt in a report. The rounds only bound a cycle.
  constexpr int kMostRounds = 50;
  constexpr double kSettled = 1e-7;
  double scale = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    if (problem.monitor.stopped() || !std::isfinite(result.objective)) break;
    const Vector x = to_vector(result.parameters);
    const double next = efficient_scale(problem, joint, x);
    if (!(next > 0) || std::abs(next - scale) <= kSettled * scale) break;
    // Outliers can lead least squares into the wrong basin, so the first robust fit starts afresh.
    const Problem rescaled = problem.with_loss_scale(next);
    Result refitted = round == 0 ? estimate(rescaled, joint) : estimate_from(rescaled, joint, x);
    result.work = refitted.work += result.work;
    // A refit that was cut short may be far worse than the last.
    if (problem.monitor.stopped()) break;
    scale = next;
    result = std::move(refitted);
  }
  problem.monitor.mark_if_stopped(result);
  return scale;
}

}  // namespace

JointFit fit_joint(const Problem& problem, const Joint& joint) {
  Result result = estimate(problem, joint);
  const bool needs_scale = problem.loss().is_robust() && !problem.options.loss_scale;
  Problem scaled = needs_scale
                       ? problem.with_loss_scale(refit_with_robust_scale(problem, joint, result))
                       : problem;

  Uncertainty uncertainty = assess_uncertainty(scaled, joint, result);
  result.work += uncertainty.work;
  problem.monitor.mark_if_stopped(result);
  result.factor.reset();
  for (Run& run : result.runs) run.factor.reset();
  if (problem.model.slope_source() == SlopeSource::differences)
    result.derivatives = Scheme::central;
  return {std::move(scaled), std::move(result), std::move(uncertainty)};
}

std::size_t least_rows(const Model& model, const FitOptions& options, std::size_t parameters) {
  const bool is_penalised = options.l1 > 0 || options.l2 > 0;
  const bool gives_residuals = model.function && model.function->function->gives_residuals;
  return is_penalised || gives_residuals ? 1 : std::max<std::size_t>(parameters, 1);
}

Result unfitted(const Problem& problem, Reason reason, std::string message) {
  Result result{{.reason = reason,
                 .message = std::move(message),
                 .parameters = std::vector(problem.size(), kNaN),
                 .objective = kNaN}};
  result.names = problem.model.parameters;
  return result;
}

Result too_few_rows(const Problem& problem, std::size_t rows) {
  return unfitted(problem, Reason::too_few_rows,
                  fmt::format("its {} complete rows are too few", rows));
}

}  // namespace talweg
