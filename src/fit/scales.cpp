#include "fit/scales.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fit/estimate.hpp"
#include "fit/searched_fit.hpp"
#include "formula/structure.hpp"
#include "infer/statistics.hpp"
#include "model/families.hpp"
#include "model/indexing.hpp"
#include "model/options.hpp"
#include "rows/median.hpp"
#include "solve/preconditioned.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

struct Scales {
  std::vector<double> of_responses;  ///< Empty unless the model needs them.
  double of_loss = 0;

  [[nodiscard]] bool is_near(const Scales& other) const {
    constexpr double kSettled = 1e-7;  // Seven digits leave none in doubt in a report.
    const auto agree = [](double a, double b) { return std::abs(a - b) <= kSettled * b; };
    return agree(of_loss, other.of_loss) &&
           std::ranges::equal(of_responses, other.of_responses, agree);
  }
};

class ScaleEstimator {
 public:
  ScaleEstimator(const Problem& problem, const Joint& joint)
      : problem_(problem), model_(problem.model), joint_(joint) {
    if (!model_.needs_scales()) return;
    program_.emplace(model_);
    totals_ = sums_at(Vector::Zero(joint.size()));
  }

  /// Before there are residuals, each response counts by its own spread.
  [[nodiscard]] Scales first() const {
    Scales scales{.of_loss = problem_.loss_scale};
    for (std::size_t k = 0; k < totals_.size(); ++k) {
      const Response& response = model_.responses[k];
      const bool is_known =
          !response.scatter && form_of(model_.graph, response.distribution) == LossForm::squares;
      double spread = pooled(k, totals_, [](const ResponseSums& sums) { return sums.squares; });
      if (!(spread > least_scale(k))) spread = size_of(k);
      scales.of_responses.push_back(is_known || !(spread > 0) ? 1 : spread);
    }
    return scales;
  }

  /// Nothing if most residuals of a robust fit are zero.
  [[nodiscard]] std::optional<Scales> next(Scales scales, const Vector& x) const {
    const bool needs_loss_scale = problem_.robust() && !problem_.options.loss_scale;
    if (totals_.empty()) {
      scales.of_loss = problem_.robust().value().efficient_scale *
                       robust_deviation(problem_.residual(), x, joint_.row_count());
      return scales.of_loss > 0 ? std::optional(scales) : std::nullopt;
    }
    if (needs_loss_scale) scales.of_loss = problem_.robust().value().efficient_scale;
    const std::vector<ResponseSums> sums = sums_at(x);
    for (std::size_t k = 0; k < sums.size(); ++k) {
      if (!model_.responses[k].scatter) continue;
      const double scatter = problem_.robust()
                                 ? robust_scatter(k, x)
                                 : pooled(k, sums, [](const ResponseSums& one) { return one.rss; });
      if (std::max(scatter, least_scale(k)) > 0)
        scales.of_responses[k] = std::max(scatter, least_scale(k));
    }
    return scales;
  }

  /// One that is fitted exactly only because it has no more rows than parameters.
  [[nodiscard]] std::optional<std::size_t> interpolated_response(const Scales& scales) const {
    for (std::size_t k = 0; k < totals_.size(); ++k) {
      const Response& response = model_.responses[k];
      if (!response.scatter || scales.of_responses[k] > least_scale(k)) continue;
      std::size_t unknowns = 0;
      const Model& written = as_written(model_);
      for (const std::size_t j :
           leaves_of(written.graph, written.responses[k].distribution.arguments, Op::parameter)) {
        const Indexing::Place place = place_of(model_, j);
        unknowns += place.count * (problem_.is_shared[place.first] ? 1 : joint_.parts().size());
      }
      if (rows_with_scatter_of(k) <= unknowns) return k;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::vector<ResponseSums> sums_at(const Vector& x) const {
    std::vector<ResponseSums> sums;
    for (std::size_t g = 0; g < joint_.parts().size(); ++g)
      merge_sums(sums,
                 program_.value().sum(joint_.parts()[g].rows, as_span(joint_.parameters_of(g, x))));
    return sums;
  }

  [[nodiscard]] bool has_scatter_of(std::size_t k, std::size_t other) const {
    const std::optional<std::size_t>& scatter = model_.responses[k].scatter;
    return other == k || (scatter && model_.responses[other].scatter == scatter);
  }

  [[nodiscard]] std::size_t rows_with_scatter_of(std::size_t k) const {
    std::size_t rows = 0;
    for (std::size_t j = 0; j < totals_.size(); ++j)
      rows += has_scatter_of(k, j) ? totals_[j].rows : 0;
    return rows;
  }

  /// The root of the mean, over the rows that have the scatter of response k.
  template <class Squares>
  [[nodiscard]] double pooled(std::size_t k, const std::vector<ResponseSums>& sums,
                              const Squares& squares) const {
    double total = 0;
    for (std::size_t j = 0; j < sums.size(); ++j)
      total += has_scatter_of(k, j) ? squares(sums[j]) : 0;
    return std::sqrt(total /
                     static_cast<double>(std::max<std::size_t>(rows_with_scatter_of(k), 1)));
  }

  [[nodiscard]] double size_of(std::size_t k) const {
    return pooled(k, totals_, [](const ResponseSums& sums) {
      return sums.squares + sums.weight * sums.mean * sums.mean;
    });
  }

  /// Smaller residuals are rounding, which would never settle.
  [[nodiscard]] double least_scale(std::size_t k) const {
    constexpr double kRounding = 1e-12;
    return kRounding * size_of(k);
  }

  /// How many of the smallest residuals say nothing of their scale, since the fit can make as many
  /// zero as it has unknowns.
  [[nodiscard]] std::size_t absorbed_residuals() const {
    const auto unknowns = static_cast<std::size_t>(joint_.size());
    const std::size_t of_further_groups_and_labels =
        unknowns - std::min(unknowns, as_written(model_).parameters.size());
    // To leave out one for each of p unknowns would let outliers set the scale of a small fit. It
    // is enough that the median lies a quarter of the way from the p-th residual to the largest.
    // A penalty keeps the unknowns from making residuals zero.
    const std::size_t rows = joint_.row_count();
    const bool may_collapse = 3 * unknowns > rows && !problem_.is_penalised();
    const std::size_t against_collapse = may_collapse ? (3 * unknowns - rows - 1) / 2 : 0;
    return std::max(of_further_groups_and_labels, against_collapse);
  }

  /// From the median size of the residuals of `rows` rows; on any others, the program gives 0.
  [[nodiscard]] double robust_deviation(const Program& residual, const Vector& x,
                                        std::size_t rows) const {
    const std::size_t absorbed = absorbed_residuals() * rows / joint_.row_count();
    const auto tally = [&](const Bins& bins) {
      Tally all(bins.count);
      for (std::size_t g = 0; g < joint_.parts().size(); ++g)
        merge_tallies(
            all, joint_.parts()[g].rows.tally(residual, as_span(joint_.parameters_of(g, x)), bins));
      return all;
    };
    const std::size_t skipped =
        std::min(joint_.row_count() - rows + absorbed, joint_.row_count() - 1);
    return median_by_tallies(joint_.row_count(), tally, skipped) / kMedianOfNormal;
  }

  [[nodiscard]] double robust_scatter(std::size_t k, const Vector& x) const {
    Graph graph = model_.graph;
    const Expr residual{&graph, least_squares_terms(graph, model_).residual};
    const Expr own = by_response(model_, graph, [&](const Response& response) {
      return response.scatter == model_.responses[k].scatter ? residual
                                                             : constant_like(residual, 0);
    });
    return robust_deviation(compile(graph, {&own.id, 1}, Program::Form::exact), x,
                            rows_with_scatter_of(k));
  }

  const Problem& problem_;
  const Model& model_;
  const Joint& joint_;
  std::optional<ResponseProgram> program_;
  std::vector<ResponseSums> totals_;  ///< Empty unless the responses need scales.
};

Problem under_scales(const Problem& problem, const Scales& scales) {
  if (scales.of_responses.empty()) return problem.with_loss_scale(scales.of_loss);
  return problem.with_scales(scales.of_responses).with_loss_scale(scales.of_loss);
}

/// Outliers or wrong weights can lead into the wrong basin, so the first refit starts afresh too.
Result refit(const Problem& problem, const Joint& rows, const Vector& x, bool is_first) {
  const Joint joint(problem, rows);
  if (!is_first) return estimate_from(problem, joint, x);
  Result fresh = estimate(problem, joint);
  if (!problem.model.needs_scales()) return fresh;
  Result onward = estimate_from(problem, joint, x);
  fresh.work = onward.work += fresh.work;
  return beats(problem, onward, fresh) ? onward : fresh;
}

/// Whether the rounds that follow `last` can all step by its factor.
bool can_share_factor(const Problem& problem, const Joint& joint, const Result& last) {
  return problem.discounts_outliers() && last.converged() && last.factor &&
         is_automatic(problem.options.solver) && !problem.is_penalised() &&
         joint.constraints() == nullptr &&
         suits_preconditioning(joint.objective(*problem.compiled)->traits());
}

/// Goes on with the rounds from `scales` and x, while there are any left. They only look for the
/// scales, so they take no verdict, and build no factor. Returns how many it took.
int settle_with_factor(const Problem& problem, const Joint& rows, const ScaleEstimator& estimator,
                       Result& last, Scales& scales, Vector& x, int rounds_left) {
  const Curvature preconditioner = preconditioner_from(*last.factor);
  int rounds = 0;
  for (; rounds < rounds_left; ++rounds) {
    const Problem scaled = under_scales(problem, scales);
    const Joint joint(scaled, rows);
    const auto loss = joint.objective(*scaled.compiled);
    Evaluator evaluator(*loss, joint.box(), problem.monitor, Path(x));
    const Point start = evaluator.evaluate(x, Need::gradient);
    if (!start.usable()) break;
    evaluator.visit(start);
    try {
      x = descend_preconditioned(evaluator, start, preconditioner).x;
    } catch (const Stopped&) {
      break;
    }
    last.work += loss->work();
    const std::optional<Scales> next = estimator.next(scales, x);
    if (!next || next->is_near(scales)) break;
    scales = *next;
  }
  return rounds;
}

void overrule(Result& result, Status status, Reason reason, std::string message) {
  result.status = status;
  result.reason = reason;
  result.message = std::move(message);
}

}  // namespace

ScaledFit estimate_with_scales(const Problem& problem, const Joint& joint) {
  // Each round raises the likelihood, but a median can go round in a cycle.
  const int most_rounds = problem.robust() ? 50 : 500;
  const bool has_scatters = problem.model.needs_scales() && problem.model.scatter_count() > 0;
  const bool refits = has_scatters || (problem.robust() && !problem.options.loss_scale &&
                                       !problem.model.needs_scales());
  if (!refits && !problem.model.needs_scales()) return {nullptr, estimate(problem, joint)};

  const ScaleEstimator estimator(problem, joint);
  Scales scales = estimator.first();
  const Problem first = under_scales(problem, scales);
  Result result = estimate(first, Joint(first, joint));
  int round = 0;
  for (; (refits || problem.robust()) && round < most_rounds; ++round) {
    if (problem.monitor.stopped() || !std::isfinite(result.objective)) break;
    Vector x = to_vector(result.parameters);
    std::optional<Scales> next = estimator.next(scales, x);
    if (!next || next->is_near(scales)) break;
    // A convex loss has no wrong basin, and so needs no fresh start.
    const bool is_quick = (round > 0 || problem.is_convex()) &&
                          can_share_factor(under_scales(problem, *next), joint, result);
    if (is_quick)
      round +=
          settle_with_factor(problem, joint, estimator, result, *next, x, most_rounds - round - 1);
    Result refitted = refit(under_scales(problem, *next), joint, x, round == 0 && !is_quick);
    result.work = refitted.work += result.work;
    // A refit that was cut short may be far worse than the last.
    if (problem.monitor.stopped()) break;
    if (round > 0) refitted.notes = std::move(result.notes);
    scales = *next;
    result = std::move(refitted);
    if (has_scatters && round > 0 && !result.converged()) break;
  }
  if (round == most_rounds && !problem.robust())
    overrule(result, Status::stalled, Reason::no_progress,
             "the scatters of the responses do not settle");
  if (const std::optional<std::size_t> k = estimator.interpolated_response(scales)) {
    overrule(result, Status::unbounded, Reason::spike,
             fmt::format("{} has too few rows to show its scatter, so the likelihood grows without "
                         "limit; give that, as in normal(mean, 0.1)",
                         quoted_text(problem.model.responses[*k].name)));
  }
  problem.monitor.mark_if_stopped(result);
  return {std::make_unique<const Problem>(under_scales(problem, scales)), std::move(result)};
}

}  // namespace talweg
