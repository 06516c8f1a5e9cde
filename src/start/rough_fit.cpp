// Odds and counts of draws change only how soon a fit is found.
#include "start/rough_fit.hpp"

#include <algorithm>

#include "formula/structure.hpp"
#include "solve/short_descents.hpp"

namespace talweg {
namespace {

bool any(const std::vector<bool>& flags) { return std::ranges::count(flags, true) > 0; }

std::vector<bool> among(std::vector<bool> flags, const std::vector<bool>& allowed) {
  std::transform(flags.begin(), flags.end(), allowed.begin(), flags.begin(), std::logical_and());
  return flags;
}

Policy policy_of_sample(const Problem& problem, const Rows& sample) {
  return choose_policy({.rows = sample.count, .parameters = problem.size()});
}

}  // namespace

RoughFitter::RoughFitter(const Problem& problem, const SeparableModel& separable, SearchRows rows,
                         const StartSearch& request)
    : problem_(problem),
      effort_(request.effort),
      sample_rows_(rows.sample),
      squares_data_(*problem.squares, sample_rows_, policy_of_sample(problem, rows.sample)),
      loss_data_(*problem.compiled, sample_rows_, policy_of_sample(problem, rows.sample)),
      separable_(separable),
      sampler_(problem.model, complement(separable.is_linear), rows.sample, rows.wide, problem.box),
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
  if (has_constant_response(problem.model)) collapses_.emplace(problem, rows.sample);
  if (box_.bounded())
    nonlinear_box_ = {box_.low(separable.nonlinear), box_.high(separable.nonlinear)};
  for (std::vector<bool>& term :
       parameters_by_term(problem.model.graph, problem.model.prediction, problem.size())) {
    term = among(std::move(term), open_);
    if (any(term)) terms_.push_back(std::move(term));
  }
}

RoughFitter::Objectives RoughFitter::objectives() const {
  return {{separable_, squares_data_}, {*problem_.compiled, loss_data_}};
}

RoughFit RoughFitter::from_draws(std::span<const RoughFit> parents, Random& random) const {
  Objectives own = objectives();
  return improve(own, propose(own, parents, random), /*sure=*/false, random);
}

// Under a general likelihood it may have come from least squares, and lack its scatter.
RoughFit RoughFitter::from_known(const Vector& x, Random& random) const {
  Objectives own = objectives();
  return improve(own, x, /*sure=*/problem_.model.is_general(), random);
}

void RoughFitter::focus_on_response(Random& random) {
  Vector some = base_;
  sampler_.focus(some, false);
  if (!open_indices_.empty()) {
    // The times in an angle may depend on other parameters, which need plausible values first.
    sampler_.redraw(some, open_, random);
    sampler_.focus(some, false);
  }
}

double RoughFitter::floor() const {
  constexpr double kElevenDigitsSquared = 1e-22;
  if (problem_.model.is_general()) return 0;
  return kElevenDigitsSquared * loss_data_.magnitude * loss_data_.magnitude;
}

// One or two terms of the sum, or a few single parameters.
std::vector<bool> RoughFitter::choose_part(Random& random) const {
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

Vector RoughFitter::propose(Objectives& objectives, std::span<const RoughFit> parents,
                            Random& random) const {
  auto& [projection, loss] = objectives;
  const bool fresh = parents.empty();
  if (open_indices_.empty()) return base_;
  const auto rank =
      static_cast<std::size_t>(std::pow(random.uniform(), 3) * static_cast<double>(parents.size()));
  const Vector& parent = fresh ? base_ : parents[rank].x;
  const std::vector<bool> part = fresh ? open_ : choose_part(random);
  // Short moves refine what has no slope to follow, such as the place of a step.
  constexpr double kOddsOfShortMove = 0.3;
  const bool is_short_move =
      !fresh && problem_.compiled->may_have_kinks() && random.chance(kOddsOfShortMove);
  // Many draws find narrow basins; few keep the variety, since the best draws resemble each
  // other.
  int fewest = fresh ? 10 : 3;
  if (is_from_partial_start()) fewest = 1;
  const auto draws = static_cast<int>(random.log_uniform(fewest, fresh ? 120 : 60));

  const std::vector<bool> of_curve = among(part, complement(separable_.is_nuisance));
  const bool ranks_by_loss = !problem_.compiled->is_least_squares() && !problem_.model.is_general();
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

Vector RoughFitter::with_nuisance_drawn(RoughFit holder, const std::vector<bool>& part,
                                        FitObjective& loss, int draws, Random& random) const {
  const std::vector<bool> drawn = among(part, separable_.is_nuisance);
  Vector x = holder.x;
  for (int k = 0; k < draws && any(drawn); ++k) {
    sampler_.redraw(x, drawn, random);
    const double value = loss.evaluate(x, Need::value).value;
    if (value < holder.value && std::isfinite(value)) holder = {x, value};
  }
  return holder.x;
}

RoughFit RoughFitter::improve(Objectives& objectives, Vector x, bool sure, Random& random) const {
  auto& [projection, loss] = objectives;
  const std::int64_t steps = effort_ == Effort::draw_only ? 0 : kRoughSteps;
  const bool least_squares = problem_.compiled->is_least_squares();
  const Setting whole{box_, {}, problem_.monitor};
  RoughFit end;
  const bool has_curve = problem_.model.has_curve();
  if (has_curve && (least_squares || open_indices_.empty() || sure || random.chance(0.5))) {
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
  if (point.usable()) {
    end.x = point.x;
    end.value = point.value;
    end.rank = point.value + floor() + point.noise;
    if (sampler_.is_aliased(point.x))
      end.rank += (alias_penalty() - 1) * problem_.compiled->scale_of(end.rank);
    end.is_degenerate = steps > 0 && ((spikes_ && spikes_->rejects(loss, point, box_)) ||
                                      (collapses_ && collapses_->rejects(point.x)));
  }
  end.work = projection.work();
  end.work += loss.work();
  return end;
}

// On evenly spaced rows an alias fits exactly as well, and any penalty above kSameFit tells. On
// irregular ones, the best of k times more frequencies gains a factor of k^(2/rows) by chance.
double RoughFitter::alias_penalty() const {
  constexpr double kLeastPenalty = 1.01;
  constexpr double kWithMargin = 3;
  const auto rows = static_cast<double>(sample_rows_.count());
  return std::max(kLeastPenalty, std::pow(kBeyondNyquist, kWithMargin / rows));
}

}  // namespace talweg
