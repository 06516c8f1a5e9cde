#include "start/multistart.hpp"

#include <algorithm>
#include <numeric>

#include "formula/structure.hpp"
#include "solve/short_descents.hpp"
#include "start/pattern.hpp"
#include "start/sampler.hpp"
#include "support/parallel.hpp"
#include "verdict/spike.hpp"

namespace talweg {
namespace {

// Odds and counts of draws change only how soon a fit is found. The no-start benchmark measures
// them together; docs/benchmarks.md has the result.

struct RoughFit {
  Vector x;
  double value = kInfinity;
  double rank = kInfinity;  ///< The value, with a slight penalty on aliased frequencies.
  bool is_on_spike = false;
  std::int64_t times_reached = 1;
  Work work;
};

class Multistart {
 public:
  Multistart(const Problem& problem, const SeparableModel& separable, SearchRows rows,
             const StartSearch& request, Random& random)
      : problem_(problem),
        request_(request),
        random_(random),
        sample_rows_(rows.sample),
        squares_data_(*problem.squares, sample_rows_, sample_policy()),
        loss_data_(*problem.compiled, sample_rows_, sample_policy()),
        separable_(separable),
        sampler_(problem.model, complement(separable.is_linear), rows.sample, rows.wide,
                 problem.box),
        open_(problem.size()),
        box_(problem.box),
        base_(Vector::Ones(problem.size())) {
    for (Index i = 0; i < base_.size(); ++i) {
      open_[i] = !separable_.is_linear[i] && !request.given[i];
      base_(i) = request.given[i].value_or(1);
      if (open_[i]) open_indices_.push_back(i);
      if (!separable_.is_linear[i] && request.given[i]) anchors_.push_back(i);
    }
    // Anchors are let go only after the search, or a wide term would slide to a higher peak.
    if (!anchors_.empty() && !open_indices_.empty()) {
      box_ = box_.written_out(base_.size());
      box_.low(anchors_) = box_.high(anchors_) = base_(anchors_);
    }
    if (problem.model.is_general()) spikes_.emplace(problem, rows.sample);
    if (box_.bounded())
      nonlinear_box_ = {box_.low(separable.nonlinear), box_.high(separable.nonlinear)};
    for (std::vector<bool>& term :
         parameters_by_term(problem.model.graph, problem.model.prediction, problem.size())) {
      term = among(std::move(term), open_);
      if (any(term)) terms_.push_back(std::move(term));
    }
  }

  FoundStart run(bool draws) {
    if (!draws) {
      run_round(0);
      return result();
    }
    constexpr std::size_t kDescents = 12;
    Vector some = base_;
    sampler_.focus(some, false);
    if (!open_indices_.empty()) {
      // The times in an angle may depend on other parameters, which need plausible values first.
      sampler_.redraw(some, open_, random_);
      sampler_.focus(some, false);
    }
    int idle_rounds = 0;
    do {
      idle_rounds = run_round(open_indices_.empty() ? 1 : kDescents) ? 0 : idle_rounds + 1;
    } while (has_rounds_left(idle_rounds) && !is_decided());
    if (is_search_from_partial_start()) drop_fits_that_stray();
    return result();
  }

 private:
  /// The search for one term of a sum also has anchors, but never lets them go.
  [[nodiscard]] bool is_search_from_partial_start() const {
    return !anchors_.empty() && !open_indices_.empty() && request_.effort > Effort::one_round;
  }

  /// The patience is how many rounds in a row may bring nothing better.
  [[nodiscard]] bool has_rounds_left(int idle_rounds) const {
    constexpr std::size_t kRoundsPerParameter = 2;
    constexpr std::size_t kMostPatience = 16;
    constexpr int kTimesIfThorough = 3;
    constexpr int kTimesBeforeAnyFit = 4;
    constexpr int kTimesInAll = 6;
    auto patience =
        static_cast<int>(std::min(kRoundsPerParameter * open_indices_.size(), kMostPatience));
    // A check of a user's start that no residual has put in doubt.
    if (request_.effort == Effort::quick && !problem_.model.has_curve()) patience = 1;
    if (request_.effort == Effort::thorough) patience *= kTimesIfThorough;
    return idle_rounds < (pool_.empty() ? kTimesBeforeAnyFit : 1) * patience &&
           rounds_ < kTimesInAll * patience;
  }

  [[nodiscard]] Policy sample_policy() const {
    return choose_policy({.rows = sample_rows_.count(), .parameters = problem_.size()});
  }

  /// Below this, differences between fits are rounding error.
  [[nodiscard]] double floor() const {
    constexpr double kElevenDigitsSquared = 1e-22;
    if (problem_.model.is_general()) return 0;
    return kElevenDigitsSquared * loss_data_.magnitude * loss_data_.magnitude;
  }

  [[nodiscard]] bool is_decided() const {
    if (problem_.monitor.stopped()) return true;
    if (pool_.empty() || request_.effort == Effort::thorough) return false;
    // With few parameters, a basin that most fresh descents reach seldom hides a better one.
    constexpr std::size_t kFewParameters = 3;
    constexpr double kMajority = 0.6;
    const bool most_agree = rounds_ >= 2 && open_indices_.size() <= kFewParameters &&
                            fresh_hits_ >= kMajority * fresh_descents_;
    const bool is_exact = !problem_.model.is_general() && pool_[0].rank <= 2 * floor();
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
      ProjectedObjective projection(separable_, squares_data_);
      FitObjective loss(*problem_.compiled, loss_data_);
      const Vector from =
          i >= count ? request_.known[i - count] : propose(projection, loss, i < fresh, streams[i]);
      ends[i] =
          improve(projection, loss, from, i >= count && problem_.model.is_general(), streams[i]);
      ends[i].work += projection.work();
      ends[i].work += loss.work();
    });

    ++rounds_;
    const double record = pool_.empty() ? kInfinity : pool_[0].rank;
    for (const RoughFit& end : ends) admit(end);
    if (pool_.empty() || problem_.monitor.stopped()) return false;
    const bool improved = problem_.is_lower(pool_[0].rank, record, kSameFit);
    if (improved) {
      sampler_.focus(pool_[0].x, true);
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
    if (end.is_on_spike && (!spike_ || end.value < spike_->value)) spike_ = end;
    if (!std::isfinite(end.rank) || end.is_on_spike) return;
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

  /// One or two terms of the sum, or a few single parameters.
  std::vector<bool> choose_part(Random& random) const {
    std::vector<bool> part(open_.size());
    constexpr double kOddsOfTerms = 0.7;
    constexpr double kOddsOfOneMore = 0.35;
    const bool by_term = terms_.size() > 1 && random.chance(kOddsOfTerms);
    do {
      if (by_term) {
        const std::vector<bool>& term = terms_[random.below(terms_.size())];
        std::transform(term.begin(), term.end(), part.begin(), part.begin(), std::logical_or());
      } else {
        part[open_indices_[random.below(open_indices_.size())]] = true;
      }
    } while (random.chance(kOddsOfOneMore));
    return part;
  }

  Vector propose(ProjectedObjective& projection, FitObjective& loss, bool fresh,
                 Random& random) const {
    if (open_indices_.empty()) return base_;
    const auto rank =
        static_cast<std::size_t>(std::pow(random.uniform(), 3) * static_cast<double>(pool_.size()));
    const Vector& parent = fresh ? base_ : pool_[rank].x;
    const std::vector<bool> part = fresh ? open_ : choose_part(random);
    // Short moves refine what has no slope to follow, such as the place of a step.
    constexpr double kOddsOfShortMove = 0.3;
    const bool is_short_move =
        !fresh && problem_.compiled->may_have_kinks() && random.chance(kOddsOfShortMove);
    // Many draws find narrow basins; few keep the variety, since the best draws resemble each
    // other.
    int fewest = fresh ? 10 : 3;
    if (is_search_from_partial_start()) fewest = 1;
    const auto draws = static_cast<int>(random.log_uniform(fewest, fresh ? 120 : 60));

    const std::vector<bool> of_curve = among(part, complement(separable_.is_nuisance));
    const bool ranks_by_loss =
        !problem_.compiled->is_least_squares() && !problem_.model.is_general();
    RoughFit best{parent};
    const int curve_draws = problem_.model.is_general() && !any(of_curve) ? 0 : draws;
    for (int k = 0; k < curve_draws; ++k) {
      Vector x = parent;
      sampler_.redraw(x, of_curve, random);
      if (is_short_move) x = parent + random.log_uniform(1e-3, 0.3) * (x - parent);
      double value = projection.solve_linear(x);
      if (ranks_by_loss && std::isfinite(value)) value = loss.evaluate(x, Need::value).value;
      if (value < best.value) best = {std::move(x), value};
      if (!problem_.monitor.between_evaluations(k + 1, loss.traits().expensive)) break;
    }
    if (problem_.model.is_general() && fresh) projection.solve_linear(best.x);
    return with_nuisance_drawn({best.x}, part, loss, draws, random);
  }

  static bool any(const std::vector<bool>& flags) { return std::ranges::count(flags, true) > 0; }

  static std::vector<bool> among(std::vector<bool> flags, const std::vector<bool>& allowed) {
    std::transform(flags.begin(), flags.end(), allowed.begin(), flags.begin(), std::logical_and());
    return flags;
  }

  /// The best of `holder` and of some draws of the likelihood's own parameters in `part`.
  Vector with_nuisance_drawn(RoughFit holder, const std::vector<bool>& part, FitObjective& loss,
                             int draws, Random& random) const {
    const std::vector<bool> drawn = among(part, separable_.is_nuisance);
    Vector x = holder.x;
    for (int k = 0; k < draws && any(drawn); ++k) {
      sampler_.redraw(x, drawn, random);
      const double value = loss.evaluate(x, Need::value).value;
      if (value < holder.value && std::isfinite(value)) holder = {x, value};
    }
    return holder.x;
  }

  RoughFit improve(ProjectedObjective& projection, FitObjective& loss, Vector x, bool is_known,
                   Random& random) const {
    const std::int64_t steps = request_.effort == Effort::draw_only ? 0 : kRoughSteps;
    const bool least_squares = problem_.compiled->is_least_squares();
    const Setting whole{box_, {}, problem_.monitor};
    RoughFit end;
    const bool has_curve = problem_.model.has_curve();
    if (has_curve && (least_squares || open_indices_.empty() || is_known || random.chance(0.5))) {
      const Setting reduced{nonlinear_box_, {}, whole.monitor};
      const Vector from = x(separable_.nonlinear);
      const Vector to = projection.expand(
          from.size() == 0 ? from : descend_roughly(projection, from, reduced, steps).x);
      constexpr int kDrawsOfScatter = 20;  // It has shrunk with the residuals.
      const double value = loss.evaluate(to, Need::value).value;
      const Vector drawn = with_nuisance_drawn({to, std::isnan(value) ? kInfinity : value}, open_,
                                               loss, kDrawsOfScatter, random);
      if (std::isfinite(value) || drawn != to) x = drawn;
    }
    const Point point = descend_roughly(loss, x, whole, least_squares ? 0 : steps);
    if (!point.usable()) return end;
    end.x = point.x;
    end.value = point.value;
    end.rank = point.value + floor() + point.noise;
    if (sampler_.is_aliased(point.x))
      end.rank += (alias_penalty() - 1) * problem_.compiled->scale_of(end.rank);
    end.is_on_spike = spikes_ && steps > 0 && spikes_->rejects(loss, point, box_);
    return end;
  }

  /// On evenly spaced rows an alias fits exactly as well, and any penalty above kSameFit tells. On
  /// irregular ones, the best of k times more frequencies gains a factor of k^(2/rows) by chance.
  [[nodiscard]] double alias_penalty() const {
    constexpr double kLeastPenalty = 1.01;
    constexpr double kWithMargin = 3;
    const auto rows = static_cast<double>(sample_rows_.count());
    return std::max(kLeastPenalty, std::pow(kBeyondNyquist, kWithMargin / rows));
  }

  /// Where a model explains only part of the data, a start says which part. A wide peak at the
  /// given place may fit best, and yet slide to a higher one once it is let go. So the best fit
  /// that stays comes first, if there is one.
  void drop_fits_that_stray() {
    constexpr double kNear = 0.2;  // Of the farthest that any fit strays.
    FitObjective loss(*problem_.compiled, loss_data_);
    std::vector<Point> ends;
    Eigen::ArrayXd farthest = Eigen::ArrayXd::Zero(std::ssize(anchors_));
    const auto move_of = [&](const Point& end) { return Vector(Vector(end.x - base_)(anchors_)); };
    for (const RoughFit& fit : pool_) {
      ends.push_back(
          descend_roughly(loss, fit.x, {problem_.box, {}, problem_.monitor}, kRoughSteps));
      if (ends.size() == 1 && !leaves_pattern(problem_, sample_rows_, ends[0].x)) break;
      farthest = farthest.max(move_of(ends.back()).array().abs());
    }
    const auto stays = [&](const Point& end) {
      if (!end.usable() || !end.has(Need::factor)) return false;
      // A term that has gone flat stays anywhere.
      const Eigen::ArrayXd influence = end.factor.root_diagonal()(anchors_);
      return (move_of(end).array().abs() <= kNear * farthest).all() &&
             (influence * farthest).maxCoeff() > std::sqrt(end.value);
    };
    const auto first = std::find_if(ends.begin(), ends.end(), stays);
    if (first != ends.end()) pool_.erase(pool_.begin(), pool_.begin() + (first - ends.begin()));
    work_ += loss.work();
  }

  [[nodiscard]] FoundStart result() const {
    FoundStart found{.rows_searched = sample_rows_.count(), .work = work_};
    for (const RoughFit& fit : pool_)
      found.minima.push_back({to_std(fit.x), fit.value, fit.times_reached});
    if (pool_.empty() && spike_) found.minima.push_back({to_std(spike_->x), spike_->value, 1});
    return found;
  }

  const Problem& problem_;
  const StartSearch& request_;
  Random& random_;
  LocalRows sample_rows_;
  FitRows squares_data_;
  FitRows loss_data_;
  const SeparableModel& separable_;
  Sampler sampler_;
  std::vector<bool> open_;  ///< The parameters that may be drawn.
  std::vector<Index> open_indices_;
  std::vector<Index> anchors_;  ///< The nonlinear ones that were given.
  Box box_;                     ///< The bounds, with the anchors held.
  Box nonlinear_box_;
  std::vector<std::vector<bool>> terms_;
  Vector base_;
  std::optional<SpikeScreen> spikes_;

  std::vector<RoughFit> pool_;
  std::optional<RoughFit> spike_;  ///< It is reported only if there is nothing else.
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
