// The search works on a sample of the rows, and then asks all of them what it has missed.
#include "start/search.hpp"

#include <algorithm>

#include "rows/sample.hpp"
#include "start/growing_horizon.hpp"
#include "start/label_search.hpp"
#include "start/mesh_search.hpp"
#include "start/multistart.hpp"
#include "start/pattern.hpp"
#include "start/term_by_term.hpp"

namespace talweg {
namespace {

/// Enough rows to show a high frequency, within 32 MB.
std::size_t wide_sample_size(const Problem& problem) {
  return std::min<std::size_t>(100'000, 4'000'000 / problem.model.columns.size());
}

class Search {
 public:
  Search(const Problem& problem, const RowSet& rows, const StartSearch& request)
      : precise_(problem),
        problem_(problem.model.graph.equations ? problem.with_rough_integration() : problem),
        rows_(rows),
        request_(request),
        random_(problem.options.solver.seed),
        chosen_(sample_with_extremes(rows, problem.model.response_column(),
                                     problem.policy_for(rows.count()).search_rows, random_)),
        sample_(rows.take(chosen_)),
        wide_sample_(
            rows.take(stratified_sample(rows.count(), wide_sample_size(problem), random_))),
        separable_(problem_.model, *problem_.squares, problem_.box) {}

  FoundStart run() {
    FoundStart found = search_sample(request_);
    if (problem_.model.graph.equations && request_.effort > Effort::one_round) grow_horizon(found);
    if (request_.effort > Effort::draw_only && problem_.model.has_curve()) {
      // Each look may find many features, so a second is seldom needed.
      constexpr int kMostLooks = 2;
      for (int look = 0; look < kMostLooks && look_at_outliers(found);) ++look;
      refine_edges(found);
    }
    make_natural(found);
    found.work = work_;
    return found;
  }

 private:
  /// A round of descents on a sum takes time with the cube of its terms, and the rounds that it
  /// needs grow too. So a long sum is built up term by term, and is then left if it leaves only
  /// noise.
  FoundStart search_sample(StartSearch request) {
    constexpr std::size_t kManyTerms = 4;
    constexpr std::size_t kTermsToTrust = 6;
    constexpr std::size_t kTooManyTerms = 13;
    const std::size_t terms = count_nonlinear_terms(problem_.model, separable_.is_linear);
    const SearchRows rows{sample_.rows(), wide_sample_.rows()};
    bool draws = true;
    if (terms >= kManyTerms && request.effort > Effort::draw_only) {
      if (const auto built =
              fit_term_by_term(problem_, separable_, rows.sample, request.given, random_, work_)) {
        request.known.push_back(*built);
        // A search from a partial start is followed by a free one.
        const bool is_anchored = std::ranges::any_of(
            request.given, [](const std::optional<double>& value) { return value.has_value(); });
        const bool is_enough =
            request.effort == Effort::quick || terms >= kTooManyTerms ||
            (terms >= kTermsToTrust &&
             (is_anchored || !leaves_pattern(problem_, LocalRows(rows.sample), *built)));
        draws = !is_enough || request.effort == Effort::thorough;
      }
    }
    FoundStart found = multistart(problem_, separable_, rows, request, random_, draws);
    work_ += found.work;
    return found;
  }

  void grow_horizon(FoundStart& found) {
    const auto is_explained = [&] {
      return !leaves_pattern(problem_, rows_, to_vector(found.minima[0].parameters),
                             PatternEvidence::suspicion);
    };
    if (problem_.monitor.stopped() || (!found.minima.empty() && is_explained())) return;
    const std::optional<Vector> grown =
        fit_growing_horizon(problem_, wide_sample_.rows(), request_, work_);
    if (!grown) return;
    StartSearch request = request_;
    request.known = {*grown};
    for (const Minimum& known : found.minima) request.known.push_back(to_vector(known.parameters));
    found =
        multistart(problem_, separable_, {sample_.rows(), wide_sample_.rows()}, request, random_,
                   /*draws=*/false);
    work_ += found.work;
  }

  /// Searches again with the rows that the best fit explains worst. Says whether that led to a fit
  /// that is better on all the rows.
  bool look_at_outliers(FoundStart& found) {
    if (found.minima.empty() || chosen_.size() >= rows_.count() || problem_.is_convex() ||
        problem_.monitor.stopped())
      return false;
    const Vector best = to_vector(found.minima[0].parameters);
    const std::vector<std::size_t> more =
        rows_around_outliers(problem_, rows_, sample_.rows(), best);
    if (more.empty()) return false;
    chosen_.insert(chosen_.end(), more.begin(), more.end());
    std::sort(chosen_.begin(), chosen_.end());
    chosen_.erase(std::unique(chosen_.begin(), chosen_.end()), chosen_.end());
    sample_ = rows_.take(chosen_);

    StartSearch request = request_;
    request.known = {best};
    const FoundStart again = search_sample(request);
    if (again.minima.empty()) return false;
    // The new sample is biased, so only all the rows can rank the two. The loser stays as a tie.
    const FitRows all(*problem_.compiled, rows_, problem_.policy_for(rows_.count()));
    FitObjective loss(*problem_.compiled, all);
    Minimum rival = again.minima[0];
    const bool is_better = loss.evaluate(to_vector(rival.parameters), Need::value).value <
                           loss.evaluate(best, Need::value).value;
    work_ += loss.work();
    rival.objective = found.minima[0].objective;
    found.minima.insert(found.minima.begin() + (is_better ? 0 : 1), std::move(rival));
    return is_better;
  }

  void refine_edges(FoundStart& found) {
    if (!problem_.compiled->may_have_kinks() || problem_.model.is_general() || found.minima.empty())
      return;
    const Vector best = to_vector(found.minima[0].parameters);
    found.minima[0].parameters =
        to_std(search_mesh(problem_, separable_, wide_sample_.rows(), best, random_, work_));
  }

  void make_natural(FoundStart& found) const {
    const std::size_t count =
        request_.effort == Effort::thorough ? found.minima.size() : kMostFinished;
    for (std::size_t k = 0; k < std::min(count, found.minima.size()); ++k) {
      if (!problem_.monitor.between_evaluations(work_.evaluations, /*expensive=*/true)) return;
      std::vector<double>& parameters = found.minima[k].parameters;
      const Vector x = to_vector(parameters);
      NaturalFit natural = most_natural(problem_, separable_, sample_.rows(), x);
      // A rough solution of equations only suggests that two curves are the same.
      if (problem_.model.graph.equations && (natural.twins || natural.x != x)) {
        const SeparableModel separable(precise_.model, *precise_.squares, precise_.box);
        natural = most_natural(precise_, separable, sample_.rows(), x);
      }
      parameters = to_std(natural.x);
      if (k == 0) found.twins = natural.twins;
    }
  }

  const Problem& precise_;
  const Problem problem_;
  const RowSet& rows_;
  const StartSearch& request_;
  Random random_;
  std::vector<std::size_t> chosen_;
  RowSubset sample_;
  RowSubset wide_sample_;
  SeparableModel separable_;
  Work work_;
};

}  // namespace

FoundStart search_for_start(const Problem& problem, const RowSet& rows,
                            const StartSearch& request) {
  if (problem.model.indexing) return search_by_labels(problem, rows, request);
  return Search(problem, rows, request).run();
}

}  // namespace talweg
