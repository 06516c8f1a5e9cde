#include "start/multistart.hpp"

#include <algorithm>

#include "solve/short_descents.hpp"
#include "start/pattern.hpp"
#include "start/rough_fit.hpp"
#include "support/parallel.hpp"

namespace talweg {
namespace {

// Odds and counts of draws change only how soon a fit is found. The no-start benchmark measures
// them together; docs/benchmarks.md has the result.

class Multistart {
 public:
  Multistart(const Problem& problem, const SeparableModel& separable, SearchRows rows,
             const StartSearch& request, Random& random)
      : problem_(problem),
        request_(request),
        random_(random),
        fitter_(problem, separable, rows, request) {}

  FoundStart run(bool draws) {
    if (!draws) {
      run_round(0);
      return result();
    }
    constexpr std::size_t kDescents = 12;
    fitter_.focus_on_response(random_);
    int idle_rounds = 0;
    do {
      idle_rounds = run_round(fitter_.open_count() == 0 ? 1 : kDescents) ? 0 : idle_rounds + 1;
    } while (has_rounds_left(idle_rounds) && !is_decided());
    if (fitter_.is_from_partial_start()) drop_fits_that_stray();
    return result();
  }

 private:
  /// The patience is how many rounds in a row may bring nothing better.
  [[nodiscard]] bool has_rounds_left(int idle_rounds) const {
    constexpr std::size_t kRoundsPerParameter = 2;
    constexpr std::size_t kMostPatience = 16;
    constexpr int kTimesIfThorough = 3;
    constexpr int kTimesBeforeAnyFit = 4;
    constexpr int kTimesInAll = 6;
    auto patience =
        static_cast<int>(std::min(kRoundsPerParameter * fitter_.open_count(), kMostPatience));
    // A check of a user's start that no residual has put in doubt.
    if (request_.effort == Effort::quick && !problem_.model.has_curve()) patience = 1;
    if (request_.effort == Effort::thorough) patience *= kTimesIfThorough;
    return idle_rounds < (pool_.empty() ? kTimesBeforeAnyFit : 1) * patience &&
           rounds_ < kTimesInAll * patience;
  }

  [[nodiscard]] bool is_decided() const {
    if (problem_.monitor.stopped()) return true;
    if (pool_.empty() || request_.effort == Effort::thorough) return false;
    // With few parameters, a basin that most fresh descents reach seldom hides a better one.
    constexpr std::size_t kFewParameters = 3;
    constexpr double kMajority = 0.6;
    const bool most_agree = rounds_ >= 2 && fitter_.open_count() <= kFewParameters &&
                            fresh_hits_ >= kMajority * fresh_descents_;
    const bool is_exact = !problem_.model.is_general() && pool_[0].rank <= 2 * fitter_.floor();
    return request_.effort <= Effort::one_round || is_exact || most_agree;
  }

  /// Says whether the round found a clearly better fit.
  bool run_round(std::size_t count) {
    const std::size_t fresh = pool_.empty() ? count : count / 3;
    const std::size_t known = rounds_ == 0 ? request_.known.size() : 0;
    problem_.monitor.while_searching(pool_.empty() ? kNaN : pool_[0].value);
    std::vector<Random> streams;
    for (std::size_t i = 0; i < count + known; ++i) streams.push_back(random_.fork());
    std::vector<RoughFit> ends(streams.size());
    parallel_for(ends.size(), [&](std::size_t i) {
      // The first goes on in any case, so that there is a point to report.
      if (i > 0 && problem_.monitor.stopped()) return;
      ends[i] = i >= count ? fitter_.from_known(request_.known[i - count], streams[i])
                           : fitter_.from_draws(i < fresh ? std::span<const RoughFit>() : pool_,
                                                streams[i]);
    });

    ++rounds_;
    const double record = pool_.empty() ? kInfinity : pool_[0].rank;
    for (const RoughFit& end : ends) admit(end);
    if (pool_.empty() || problem_.monitor.stopped()) return false;
    const bool improved = problem_.is_lower(pool_[0].rank, record, kSameFit);
    if (improved) {
      fitter_.focus_on_residuals(pool_[0].x);
      fresh_hits_ = 0;
    }
    for (std::size_t i = 0; i < fresh; ++i) fresh_hits_ += is_same_fit(ends[i], pool_[0]) ? 1 : 0;
    fresh_descents_ += static_cast<double>(fresh);
    return improved;
  }

  [[nodiscard]] bool is_same_fit(const RoughFit& a, const RoughFit& b) const {
    return std::abs(a.rank - b.rank) <=
           kSameFit * problem_.compiled->scale_of(std::min(a.rank, b.rank));
  }

  void admit(RoughFit end) {
    constexpr std::size_t kPoolSize = 10;
    work_ += end.work;
    if (end.is_degenerate && (!degenerate_ || end.value < degenerate_->value)) degenerate_ = end;
    if (!std::isfinite(end.rank) || end.is_degenerate) return;
    const auto same = std::find_if(pool_.begin(), pool_.end(),
                                   [&](const RoughFit& c) { return is_same_fit(c, end); });
    if (same == pool_.end()) {
      pool_.push_back(std::move(end));
    } else {
      end.times_reached = ++same->times_reached;
      if (problem_.is_lower(end.rank, same->rank, kSmallGain)) *same = std::move(end);
    }
    std::stable_sort(pool_.begin(), pool_.end(),
                     [](const RoughFit& a, const RoughFit& b) { return a.rank < b.rank; });
    if (pool_.size() > kPoolSize) pool_.pop_back();
  }

  /// Where a model explains only part of the data, a start says which part. A wide peak at the
  /// given place may fit best, and yet slide to a higher one once it is let go. So the best fit
  /// that stays comes first, if there is one.
  void drop_fits_that_stray() {
    constexpr double kNear = 0.2;  // Of the farthest that any fit strays.
    FitObjective loss(*problem_.compiled, fitter_.rows());
    const std::vector<Index>& anchors = fitter_.anchors();
    std::vector<Point> ends;
    Eigen::ArrayXd farthest = Eigen::ArrayXd::Zero(std::ssize(anchors));
    const auto move_of = [&](const Point& end) {
      return Vector(Vector(end.x - fitter_.base())(anchors));
    };
    for (const RoughFit& fit : pool_) {
      ends.push_back(
          descend_roughly(loss, fit.x, {problem_.box, {}, problem_.monitor}, kRoughSteps));
      if (ends.size() == 1 && !leaves_pattern(problem_, fitter_.rows().rows, ends[0].x)) break;
      farthest = farthest.max(move_of(ends.back()).array().abs());
    }
    const auto stays = [&](const Point& end) {
      if (!end.usable() || !end.has(Need::factor)) return false;
      // A term that has gone flat stays anywhere.
      const Eigen::ArrayXd influence = end.factor.root_diagonal()(anchors);
      return (move_of(end).array().abs() <= kNear * farthest).all() &&
             (influence * farthest).maxCoeff() > std::sqrt(end.value);
    };
    const auto first = std::find_if(ends.begin(), ends.end(), stays);
    if (first != ends.end()) pool_.erase(pool_.begin(), pool_.begin() + (first - ends.begin()));
    work_ += loss.work();
  }

  [[nodiscard]] FoundStart result() const {
    FoundStart found{.rows_searched = fitter_.rows().rows.count(), .work = work_};
    for (const RoughFit& fit : pool_)
      found.minima.push_back({to_std(fit.x), fit.value, fit.times_reached});
    if (pool_.empty() && degenerate_)
      found.minima.push_back({to_std(degenerate_->x), degenerate_->value, 1});
    return found;
  }

  const Problem& problem_;
  const StartSearch& request_;
  Random& random_;
  RoughFitter fitter_;
  std::vector<RoughFit> pool_;
  std::optional<RoughFit> degenerate_;  ///< It is reported only if there is nothing else.
  int rounds_ = 0;
  double fresh_descents_ = 0;
  double fresh_hits_ = 0;  ///< Fresh descents that reached the best fit.
  Work work_;
};

}  // namespace

FoundStart multistart(const Problem& problem, const SeparableModel& separable, SearchRows rows,
                      const StartSearch& request, Random& random, bool draws) {
  return Multistart(problem, separable, rows, request, random).run(draws);
}

}  // namespace talweg
