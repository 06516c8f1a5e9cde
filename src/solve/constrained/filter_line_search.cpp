#include "solve/constrained/filter_line_search.hpp"

#include <algorithm>
#include <utility>

namespace talweg {
namespace {

using Merit = FilterLineSearch::Merit;

constexpr double kViolationMargin = 1e-5;
constexpr double kValueMargin = 1e-8;
constexpr double kPowerOfSlope = 2.3;
constexpr double kPowerOfViolation = 1.1;

bool improves_on(const Merit& old, const Merit& to) {
  return to.violation < (1 - kViolationMargin) * old.violation ||
         to.value <= old.value - kValueMargin * old.violation + old.value_noise;
}

}  // namespace

Merit FilterLineSearch::merit_of(const Point& point, const Vector& levels) const {
  const Units& units = barrier_.units();
  const double value = barrier_.value(point, levels);
  const Vector& noise = point.constraints.noise;
  return {barrier_.residuals(point, levels).cwiseQuotient(units.constraints).lpNorm<1>(),
          value / units.objective,
          noise.size() == 0 ? 0 : kWellAboveNoise * noise.cwiseQuotient(units.constraints).sum(),
          kWellAboveNoise * (point.noise + kEpsilon * std::abs(value)) / units.objective};
}

void FilterLineSearch::reset(const Point& point) {
  constexpr double kFactor = 1e4;
  const double usual = std::max(1.0, merit_of(point, barrier_.now().levels).violation);
  filter_.clear();
  small_violation_ = usual / kFactor;
  most_violation_ = usual * kFactor;
}

bool FilterLineSearch::passes_filter(const Line& line, const Merit& to, double length) {
  constexpr double kSufficientDecrease = 1e-8;
  const Merit& from = line.from;
  const auto is_improved = [&](const Merit& old) { return improves_on(old, to); };
  if (!std::isfinite(to.value) || !(to.violation <= most_violation_) ||
      !std::ranges::all_of(filter_, is_improved))
    return false;
  const bool promises_descent = line.slope < 0 && length * std::pow(-line.slope, kPowerOfSlope) >
                                                      std::pow(from.violation, kPowerOfViolation);
  const bool falls =
      to.value <= from.value + kSufficientDecrease * length * line.slope + from.value_noise;
  if (promises_descent && falls) return true;
  if ((promises_descent && from.violation <= small_violation_) || !is_improved(from)) return false;
  if (from.violation > from.violation_noise) filter_.push_back(from);
  return true;
}

double FilterLineSearch::shortest_step(const Line& line) const {
  constexpr double kSafety = 0.05;
  const double violation = line.from.violation;
  double length = kViolationMargin;
  if (line.slope < 0) length = std::min(length, kValueMargin * violation / -line.slope);
  if (line.slope < 0 && violation <= small_violation_)
    length = std::min(
        length, std::pow(violation, kPowerOfViolation) / std::pow(-line.slope, kPowerOfSlope));
  return kSafety * length;
}

FilterLineSearch::Trial FilterLineSearch::try_step(const Line& line, const PrimalDual& direction,
                                                   double length) {
  Trial trial{.levels = barrier_.levels_after(direction, length)};
  const Vector x = trial.levels.head(line.point.x.size());
  // Slopes that take a call for each variable can wait until the step is accepted.
  const Need first = evaluator_.traits().gradient_is_estimated ? Need::value : rules_.need;
  trial.point = x == line.point.x ? line.point : evaluator_.evaluate(x, first);
  if (!trial.point.usable()) return trial;
  barrier_.reset_slacks(trial.point, trial.levels);
  trial.merit = merit_of(trial.point, trial.levels);
  return trial;
}

// A filter alone would trade any rise for a little feasibility, and follow a fall far outside the
// constraints. The multipliers say what each trade is worth.
bool FilterLineSearch::is_worth_its_price(const Line& line, const Trial& trial,
                                          double length) const {
  constexpr double kFreeRise = 1e-2;  // Of the objective's unit.
  constexpr double kOverMultipliers = 2;
  constexpr double kSufficientDecrease = 1e-2;
  const double unit = barrier_.units().objective;
  const double rise = trial.point.value - line.point.value - kFreeRise * unit;
  if (!(rise <= length * line.most_rise)) return false;
  const Vector weights = kOverMultipliers * line.prices;
  const double before =
      weights.dot(barrier_.residuals(line.point, barrier_.now().levels).cwiseAbs());
  const double cost =
      weights.dot(barrier_.residuals(trial.point, trial.levels).cwiseAbs()) - before;
  if (!is_monotone()) return length * line.size <= 1 || cost <= 0 || rise + cost <= 0;
  // Armijo's rule on the exact penalty function (Nocedal and Wright, section 18.3).
  const double expected = std::min(0.0, length * (line.slope - before / unit));
  const double noise =
      line.from.value_noise + kWellAboveNoise * weights.dot(line.point.constraints.noise) / unit;
  return trial.merit.value - line.from.value + cost / unit <=
         kSufficientDecrease * expected + noise;
}

// Under a filter, steps can zigzag across a sharp bend for ever.
bool FilterLineSearch::is_monotone() const {
  constexpr int kMostFreeSteps = 15;  // One barrier problem seldom takes five.
  return rules_.is_monotone || steps_with_mu_ >= kMostFreeSteps;
}

bool FilterLineSearch::accept(const Line& line, Trial& trial, double length) {
  if (!trial.point.usable() || !is_worth_its_price(line, trial, length) ||
      !passes_filter(line, trial.merit, length))
    return false;
  evaluator_.complete(trial.point, rules_.need);
  return trial.point.has(rules_.need);
}

FilterLineSearch::Step FilterLineSearch::take(const Line& line, Trial trial,
                                              const PrimalDual& direction, double length) {
  const double size =
      length * direction.levels.cwiseQuotient(barrier_.units().all()).lpNorm<Eigen::Infinity>();
  barrier_.move_to(std::move(trial.levels), direction, length,
                   barrier_.longest_dual(direction, line.to_limit));
  trial.point.multipliers = barrier_.multipliers();
  steps_with_mu_ = std::exchange(mu_, barrier_.mu()) == barrier_.mu() ? steps_with_mu_ + 1 : 1;
  return {std::move(trial.point), line.from, trial.merit, length, size};
}

// The second-order correction, for a step that the curvature of the constraints has spoilt.
std::optional<FilterLineSearch::Step> FilterLineSearch::correct(const Line& line,
                                                                const PrimalDual& direction,
                                                                Trial trial, double length) {
  constexpr int kMostCorrections = 4;
  constexpr double kLargest = 3;  // Times the direction. A longer one is no correction.
  Vector residuals = barrier_.residuals(line.point, barrier_.now().levels);
  double taken = length;
  for (int k = 0; k < kMostCorrections; ++k) {
    const double before = trial.merit.violation;
    residuals = taken * residuals + barrier_.residuals(trial.point, trial.levels);
    const PrimalDual corrected = barrier_.direction(line.point, residuals);
    if (!(barrier_.size_of(corrected) <= kLargest * barrier_.size_of(direction))) break;
    taken = barrier_.longest_primal(corrected, line.to_limit);
    trial = try_step(line, corrected, taken);
    if (accept(line, trial, length)) return take(line, std::move(trial), corrected, taken);
    if (!(trial.merit.violation < before / 2)) break;
  }
  return std::nullopt;
}

std::optional<FilterLineSearch::Step> FilterLineSearch::search(const Point& point,
                                                               const PrimalDual& direction) {
  constexpr double kLeastToLimit = 0.99;
  constexpr double kOverExpectedRise = 10;
  if (!all_finite(direction.levels)) return std::nullopt;
  const Units& units = barrier_.units();
  const PrimalDual& now = barrier_.now();
  const Vector prices = (now.multipliers + direction.multipliers).cwiseAbs();
  const double expected_rise = prices.dot(barrier_.residuals(point, now.levels).cwiseAbs()) +
                               std::abs(point.gradient.dot(direction.levels.head(point.x.size())));
  const double size = barrier_.size_of(direction);
  const Line line{.point = point,
                  .from = merit_of(point, now.levels),
                  .slope = barrier_.slope_along(point, direction) / units.objective,
                  .to_limit = std::max(kLeastToLimit,
                                       1 - std::max(barrier_.mu() / units.objective, kEightDigits)),
                  .size = size,
                  .prices = prices,
                  .most_rise = kOverExpectedRise * expected_rise};
  const double longest =
      std::min(barrier_.longest_primal(direction, line.to_limit), rules_.longest_move / size);
  const double shortest =
      std::max(shortest_step(line) / std::max(1.0, size),
               kLastBits / direction.levels.cwiseQuotient(units.all()).lpNorm<Eigen::Infinity>());
  double length = longest;
  while (length >= shortest) {
    Trial trial = try_step(line, direction, length);
    if (accept(line, trial, length)) return take(line, std::move(trial), direction, length);
    if (length == longest && trial.merit.violation >= line.from.violation &&
        trial.merit.violation > 0) {
      if (std::optional<Step> step = correct(line, direction, std::move(trial), length))
        return step;
    }
    length /= 2;
  }
  return std::nullopt;
}

}  // namespace talweg
