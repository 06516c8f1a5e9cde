#include "kernel/ode/integrator.hpp"

#include <algorithm>

namespace talweg {
namespace {

constexpr std::int64_t kStepsBetweenStiffnessTests = 8;

/// About the spectral radius, and like it free of the states' units.
double fastest_rate(const Matrix& jacobian) {
  return jacobian.cwiseProduct(jacobian.transpose())
      .cwiseAbs()
      .cwiseSqrt()
      .rowwise()
      .sum()
      .maxCoeff();
}

}  // namespace

Integrator::Integrator(const CompiledSystem& system, IntegrationLimits limits)
    : limits_(limits),
      rates_(system),
      scales_(system.sensitivities, limits.tolerance),
      explicit_(make_dormand_prince(rates_, scales_)),
      sizes_(system.state_count),
      next_(rates_.size()),
      between_(rates_.size()) {}

void Integrator::solve(std::span<const double> inputs, std::span<const double> times,
                       const Visit& visit) {
  const double start = rates_.begin(inputs, y_);
  if (!std::isfinite(start)) return;
  const std::ptrdiff_t first = std::ranges::lower_bound(times, start) - times.begin();
  solve_leg(inputs, {start, times, first, std::ssize(times), 1, visit});
  solve_leg(inputs, {start, times, first - 1, -1, -1, visit});
}

// A state that starts at zero has no size for its error to be relative to. It borrows one from the
// others, and if it then stays far smaller, the leg is done again with its own.
void Integrator::solve_leg(std::span<const double> inputs, const Leg& leg) {
  constexpr double kBorrowedShare = 1e-3;
  if (leg.is_done()) return;
  time_ = rates_.begin(inputs, y_);
  const std::size_t width = rates_.system().sensitivities.width();
  for (std::size_t i = 0; i < sizes_.size(); ++i) sizes_[i] = std::abs(y_[i * width]);
  const double largest = std::ranges::max(sizes_);
  std::ranges::replace(sizes_, 0.0, kBorrowedShare * (largest > 0 ? largest : 1));
  scales_.follow_all_states();
  bool has_arrived = follow(inputs, leg);
  while (!has_arrived && release_vanishing_state()) has_arrived = follow(inputs, leg);
  if (correct_sizes()) follow(inputs, leg);
}

// A state that reaches zero in a finite time, as a tank's level does, cannot be held to its own
// size on the way. It is the one that changes the fastest for its size.
bool Integrator::release_vanishing_state() {
  constexpr double kHoldsBack = 1e-4;  // Its change in a step, over its size.
  const std::size_t width = rates_.system().sensitivities.width();
  rates_.evaluate(time_, y_.data(), next_.data());
  std::optional<std::size_t> fastest;
  double largest = kHoldsBack;
  for (std::size_t i = 0; i < sizes_.size(); ++i) {
    const double share =
        y_[i * width] == 0 ? kInfinity : std::abs(length_ * next_[i * width] / y_[i * width]);
    if (!scales_.is_followed(i) || !(share > largest)) continue;
    fastest = i;
    largest = share;
  }
  if (fastest) scales_.release(*fastest);
  return fastest.has_value();
}

bool Integrator::correct_sizes() {
  // The floor of the borrowed size was then still well under the state's own peak.
  constexpr double kFarSmaller = 1e-2;
  bool has_changed = false;
  for (std::size_t i = 0; i < sizes_.size(); ++i) {
    const double peak = scales_.peaks()[i];
    if (!(peak > 0 && peak < kFarSmaller * sizes_[i])) continue;
    sizes_[i] = peak;
    has_changed = true;
  }
  return has_changed;
}

bool Integrator::follow(std::span<const double> inputs, Leg leg) {
  constexpr double kMostGrowth = 1e40;  // The way on to overflow would take thousands of steps.
  time_ = rates_.begin(inputs, y_);
  scales_.begin(sizes_, inputs);
  const double span = leg.last_time() - time_;
  work_ = 0;
  is_sliding_ = false;
  switches_in_place_ = 0;
  next_progress_test_ = 0;
  passed_at_progress_test_ = 0;
  scales_.visit(y_);
  visit_until(leg, time_, y_);
  restart(span);
  const double largest = kMostGrowth * std::max(1.0, std::ranges::max(sizes_));
  while (!leg.is_done() && take_step(leg) && std::ranges::max(scales_.peaks()) < largest) {
    if (stepper_ == explicit_.get() && work_ >= next_stiffness_test_)
      consider_implicit(leg.last_time() - time_);
  }
  return leg.is_done();
}

void Integrator::restart(double span) {
  constexpr double kFirstShare = 0.1;  // Of the time in which the fastest state would vanish.
  stepper_ = explicit_.get();
  stepper_->restart(time_, y_);
  stiffness_test_gap_ = kStepsBetweenStiffnessTests;
  next_stiffness_test_ = work_ + stiffness_test_gap_;
  rates_.evaluate(time_, y_.data(), next_.data());
  double shortest = std::abs(span);
  const std::size_t width = rates_.system().sensitivities.width();
  for (std::size_t i = 0; i < sizes_.size(); ++i) {
    const double peak = scales_.peaks()[i];
    if (peak > 0) shortest = std::min(shortest, peak / std::abs(next_[i * width]));
  }
  length_ = std::copysign(kFirstShare * shortest, span);
}

// Where nothing happens, steps would grow until they passed over a pulse. The limit goes by the
// next row's time, so that a row far ahead cannot blunt those before it.
double Integrator::longest_step(const Leg& leg) const {
  constexpr double kLeastSteps = 50;
  return rates_.system().is_forced ? std::abs(leg.times[leg.next] - leg.start) / kLeastSteps
                                   : kInfinity;
}

// The usual control of the step's length (Hairer, Norsett and Wanner, section II.4).
bool Integrator::take_step(Leg& leg) {
  constexpr double kSafety = 0.9;
  constexpr double kFailed = std::numeric_limits<float>::max();
  constexpr double kLeastFactor = 0.2;
  constexpr double kMostFactor = 5;
  constexpr double kShortest = 1e-13;  // Of the time that has passed. Less is a pole.
  const double remaining = leg.last_time() - time_;
  for (double most_factor = kMostFactor; !is_hopeless(leg); most_factor = 1) {
    const double wanted = std::copysign(std::min(std::abs(length_), longest_step(leg)), remaining);
    const double end = std::abs(wanted) >= std::abs(remaining) ? leg.last_time() : time_ + wanted;
    if (std::abs(wanted) <= kShortest * std::abs(time_ - leg.start) || end == time_) return false;
    work_ += stepper_->cost();
    const double error = stepper_->attempt(time_, end - time_, y_, next_);
    // Single precision is enough, and several times as fast.
    const double factor = kSafety * std::pow(static_cast<float>(std::min(error, kFailed)),
                                             -1.0F / static_cast<float>(stepper_->error_order()));
    length_ = (end - time_) * std::clamp(factor, kLeastFactor, most_factor);
    if (error <= 1 && finish_step(leg, end)) return true;
  }
  return false;
}

void Integrator::visit_state() {
  scales_.visit(y_);
  if (!limits_.follows_decay) return;
  const Eigen::Map<const Vector, 0, Eigen::InnerStride<>> states(
      y_.data(), std::ssize(sizes_),
      Eigen::InnerStride<>(static_cast<Index>(rates_.system().sensitivities.width())));
  scales_.follow_decay(
      y_, std::abs(length_) * rates_.jacobian(time_, y_).cwiseAbs() * states.cwiseAbs());
}

// Returns false if it has shortened the next step, to take the place of this one.
bool Integrator::finish_step(Leg& leg, double end) {
  constexpr double kSlight = 1e-9;  // Of the leg. A level may have a cusp, which no step resolves.
  constexpr double kJustPast = 1.05;
  const double slight = kSlight * std::abs(leg.last_time() - leg.start);
  const double taken = end - time_;
  const auto [is_resolved, instant] = switch_search_.run(*stepper_, time_, end, next_);
  if (!is_resolved && std::abs(taken) > slight) {
    length_ = taken / 2;
    return false;
  }
  if (!instant) {
    visit_until(leg, end, next_);
    stepper_->accept();
    y_.swap(next_);
    time_ = end;
    visit_state();
    return true;
  }
  // Few of the stages lie before an early switch, so they may have missed what happens there.
  const double before_switch = *instant - time_;
  if (before_switch / taken < 1.0 / 2 && std::abs(before_switch) > slight) {
    length_ = kJustPast * before_switch;
    return false;
  }
  constexpr double kProgress = 1e-3;  // Of the leg. Switches that merely coincide are so far apart.
  if (std::abs(before_switch) <= slight) {
    const double gap =
        (time_ - std::exchange(last_in_place_, time_)) / (leg.last_time() - leg.start);
    switches_in_place_ = gap > kProgress ? 1 : switches_in_place_ + 1;
  }
  pass_switches(leg, *instant, end);
  return true;
}

void Integrator::pass_switches(Leg& leg, double instant, double end) {
  constexpr std::int64_t kCostOfSearch = 5;
  work_ += kCostOfSearch;
  Augmented then = next_;
  if (instant != end) stepper_->interpolate(instant, next_, then);
  visit_until(leg, instant, then);
  y_ = std::move(then);
  time_ = instant;
  constexpr double kShortStep = 1e-6;  // Of the leg.
  const double length = kShortStep * (leg.last_time() - leg.start);
  while (const std::optional<std::size_t> number = rates_.due_switch(time_, y_)) {
    const double before = rates_.change_of_level(*number, time_, y_, length);
    rates_.pass_switch(*number, time_, y_);
    is_sliding_ |= before * rates_.change_of_level(*number, time_, y_, length) < 0;
  }
  scales_.visit(y_);
  if (!leg.is_done()) restart(leg.last_time() - time_);
}

void Integrator::visit_until(Leg& leg, double time, const Augmented& then) {
  double interpolated_at = kNaN;
  for (; !leg.is_done() && leg.direction * (time - leg.times[leg.next]) >= 0;
       leg.next += leg.direction) {
    const double wanted = leg.times[leg.next];
    if (wanted != time && std::exchange(interpolated_at, wanted) != wanted)
      stepper_->interpolate(wanted, next_, between_);
    leg.visit(leg.next, wanted == time ? then : between_);
  }
}

// The system is stiff if an implicit step that is far longer than the explicit ones is as accurate.
// That is tried only where the fastest rate could be what holds them back.
void Integrator::consider_implicit(double remaining) {
  constexpr double kLeastRateTimesStep = 1;  // Explicit steps are stable up to 6.
  constexpr double kLonger = 6;
  constexpr double kLeastStepsLeft = 60;
  next_stiffness_test_ = work_ + stiffness_test_gap_;
  if (!(remaining / length_ > kLeastStepsLeft) ||
      !(std::abs(length_) * fastest_rate(rates_.jacobian(time_, y_)) > kLeastRateTimesStep))
    return;
  if (!implicit_) implicit_ = make_radau(rates_, scales_);
  implicit_->restart(time_, y_);
  work_ += implicit_->cost();
  stiffness_test_gap_ += stiffness_test_gap_ / 2;
  if (!(implicit_->attempt(time_, kLonger * length_, y_, next_) <= 1)) return;
  stepper_ = implicit_.get();
  length_ *= kLonger;
}

// It gives up early if it has all but stopped, or if at its mean pace it would pass the limit.
// Steps that still grow fast, as after a stiff transient, say nothing of that.
bool Integrator::is_hopeless(const Leg& leg) {
  constexpr std::int64_t kTestsWithinLimit = 15;
  constexpr double kStopped = 1e-4;  // Of the time that has passed.
  constexpr double kGrowing = 2;
  // A push too faint to show still makes switch follow switch.
  constexpr int kChatter = 8;
  if (rates_.system().may_slide && (is_sliding_ || switches_in_place_ > kChatter)) return true;
  if (work_ < next_progress_test_) return false;
  constexpr std::int64_t kWorkPerRow = 5;  // More rows can show more cycles.
  const std::int64_t most_work = limits_.most_work + kWorkPerRow * std::ssize(leg.times);
  next_progress_test_ = work_ + most_work / kTestsWithinLimit;
  const double passed = (time_ - leg.start) / (leg.last_time() - leg.start);
  const double before = std::exchange(passed_at_progress_test_, passed);
  const double share_of_limit = static_cast<double>(work_) / static_cast<double>(most_work);
  return share_of_limit >= 1 || passed < (1 + kStopped) * before ||
         (passed < kGrowing * before && share_of_limit > kGrowing * passed);
}

}  // namespace talweg
