#include "solve/constrained/barrier.hpp"

namespace talweg {
namespace {

using Eigen::ArrayXd;

/// For the relative changes of numbers that must stay positive.
double longest_step(const ArrayXd& changes, double share) {
  const double fastest = -changes.minCoeff();
  return fastest > share ? share / fastest : 1;
}

ArrayXd relative(const ArrayXd& changes, const ArrayXd& values) {
  return (values > 0).select(changes / values, 0);
}

}  // namespace

Vector pushed_inside(Vector levels, const Box& limits, const Vector& units, double share) {
  for (Index i = 0; i < levels.size(); ++i) {
    const double low = limits.low(i);
    const double high = limits.high(i);
    const double last_bits = kLastBits * std::abs(std::clamp(levels(i), low, high));
    const double margin =
        std::max(share * std::min(units(i), high - low), std::min(last_bits, (high - low) / 2));
    levels(i) = std::min(std::max(levels(i), low + margin), high - margin);
  }
  return levels;
}

Barrier::Barrier(const Evaluator& evaluator, const Point& point, Units units, const Start& start,
                 double mu)
    : size_(point.x.size()),
      rows_(evaluator.constraints().size()),
      units_(std::move(units)),
      mu_(mu),
      system_(evaluator.kkt_layout()) {
  const Box limits = all_limits(evaluator);
  is_fixed_ = limits.low.array() == limits.high.array();
  open_ = {is_fixed_.select(-kInfinity, limits.low), is_fixed_.select(kInfinity, limits.high)};
  const ArrayXd has_low = open_.low.array().isFinite().cast<double>();
  const ArrayXd has_high = open_.high.array().isFinite().cast<double>();
  limit_count_ = static_cast<Index>(has_low.sum() + has_high.sum());

  const ArrayXd sizes = units_.all();
  now_.levels = pushed_inside(levels_of(point), limits, sizes, start.push);
  now_.levels.head(size_) = point.x;
  measure_distances();
  pull_ = start.pull * (has_low - has_high) / sizes;
  now_.low = start.is_centred ? ArrayXd(mu * near_low_) : has_low * units_.objective / sizes;
  now_.high = start.is_centred ? ArrayXd(mu * near_high_) : has_high * units_.objective / sizes;
  estimate_multipliers(point);
}

void Barrier::measure_distances() {
  near_low_ = (now_.levels - open_.low).array().inverse();
  near_high_ = (open_.high - now_.levels).array().inverse();
}

ArrayXd Barrier::metric() const {
  const ArrayXd sizes = units_.all();
  return units_.objective / sizes / sizes;
}

// Those that make the point most nearly stationary (their equation 36).
void Barrier::estimate_multipliers(const Point& point) {
  constexpr double kLargest = 1e3;  // In their units. Larger ones come of parallel constraints.
  const ArrayXd weights = metric();
  Vector diagonal(size_ + rows_);
  diagonal << is_fixed_.head(size_).select(kInfinity, weights.head(size_)),
      is_fixed_.tail(rows_).select(0, weights.tail(rows_).inverse());
  now_.multipliers = Vector::Zero(rows_);
  if (!system_.factor({}, point.constraints.slopes, size_, diagonal, units_.kkt_scales())) return;
  Vector right = now_.low - now_.high;
  right.head(size_) -= point.gradient;
  right.tail(rows_) = right.tail(rows_).cwiseProduct(diagonal.tail(rows_));
  const Vector found = system_.solve(right).tail(rows_);
  if (found.cwiseProduct(units_.constraints).lpNorm<Eigen::Infinity>() <=
      kLargest * units_.objective)
    now_.multipliers = found;
}

Vector Barrier::multipliers() const {
  Vector all = now_.high - now_.low;
  all.tail(rows_) = is_fixed_.tail(rows_).select(now_.multipliers, all.tail(rows_));
  return all;
}

Vector Barrier::residuals(const Point& point, const Vector& levels) const {
  return point.constraints.values - levels.tail(rows_);
}

double Barrier::largest_residual(const Point& point) const {
  return residuals(point, now_.levels).cwiseQuotient(units_.constraints).lpNorm<Eigen::Infinity>();
}

double Barrier::value(const Point& point, const Vector& levels) const {
  double sum = 0;
  for (Index i = 0; i < levels.size(); ++i) {
    for (const double distance : {levels(i) - open_.low(i), open_.high(i) - levels(i)}) {
      if (std::isfinite(distance)) sum += std::abs(pull_(i)) * distance - std::log(distance);
    }
  }
  return point.value + mu_ * sum;
}

double Barrier::slope_along(const Point& point, const PrimalDual& direction) const {
  return point.gradient.dot(direction.levels.head(size_)) +
         mu_ * ((pull_ - near_low_ + near_high_) * direction.levels.array()).sum();
}

// Without the terms of the limits.
Vector Barrier::lagrangian_slopes(const Point& point) const {
  Vector slopes(now_.levels.size());
  slopes << lagrangian_gradient(point, now_.multipliers), -now_.multipliers;
  return is_fixed_.select(0, slopes);
}

// Their equation 5.
double Barrier::error(const Point& point) const {
  constexpr double kUsualMultiplier = 100;  // In its unit. Larger ones bring larger errors.
  const ArrayXd sizes = units_.all();
  const ArrayXd slopes = lagrangian_slopes(point).array() + mu_ * pull_ - now_.low + now_.high;
  const auto off_centre = [this](const ArrayXd& multipliers, const ArrayXd& near) {
    return (near > 0).select(multipliers / near - mu_, 0).abs().maxCoeff();
  };
  const double dual = std::max({(slopes * sizes).abs().maxCoeff(), off_centre(now_.low, near_low_),
                                off_centre(now_.high, near_high_)});
  const double mean_multiplier = (multipliers().array().abs() * sizes).mean() / units_.objective;
  return std::max(dual / std::max(1.0, mean_multiplier / kUsualMultiplier),
                  largest_residual(point) * units_.objective);
}

// Their equation 7, or faster where the predictor shows that it can be (Mehrotra, 1992).
bool Barrier::shrink(const Point& point, const PrimalDual& predictor, bool must) {
  constexpr double kNearlySolved = 10;  // Times mu.
  constexpr double kUsualShare = 0.2;
  constexpr double kLeastByPredictor = 1e-2;
  constexpr double kLeastShare = 1e-3;
  const auto is_solved = [&] { return error(point) <= kNearlySolved * mu_; };
  if (!must && !is_solved()) return false;
  const double before = mu_;
  const double least = kEpsilon * kEpsilon * units_.objective;
  double share = std::min(kUsualShare, std::sqrt(mu_ / units_.objective));
  if (has_limits()) {
    const double now = complementarity();
    const double then =
        complementarity(predictor, longest_primal(predictor, 1), longest_dual(predictor, 1));
    share = std::min(share, std::max(std::pow(then / now, 3) * now / mu_, kLeastByPredictor));
  }
  mu_ = std::max(mu_ * std::max(share, kLeastShare), least);
  while (mu_ > std::max(least, kLeastShare / 10 * before) && is_solved()) mu_ *= kUsualShare;
  return mu_ < before;
}

bool Barrier::factor_damped(const Point& point, const Triplets& hessian, double damping) {
  // Where the linearised constraints contradict each other, this bounds the multipliers' step.
  constexpr double kStabilization = 1e-8;
  const ArrayXd weights = metric();
  stiffness_ = now_.low * near_low_ + now_.high * near_high_;
  stiffness_.head(size_) += damping * weights.head(size_);
  stiffness_ = is_fixed_.select(kInfinity, stiffness_);
  is_stiff_ = stiffness_ > weights;
  stabilization_ = kStabilization * std::min(1.0, largest_residual(point)) / weights.tail(rows_);
  Vector diagonal(size_ + rows_);
  diagonal << stiffness_.head(size_), stiffness_.tail(rows_).inverse() + stabilization_.array();
  return system_.factor(hessian, point.constraints.slopes, size_, diagonal, units_.kkt_scales());
}

// Their algorithm IC, with its numbers.
std::optional<double> Barrier::factor_convex(const Point& point, const Triplets& hessian) {
  constexpr double kLeast = 1e-12;  // It keeps rounding from choosing a step where all is flat.
  constexpr double kFirst = 1e-4;
  constexpr double kMost = 1e30;
  if (factor_damped(point, hessian, kLeast)) return kLeast;
  const bool is_first = last_damping_ == 0;
  double damping = is_first ? kFirst : std::max(last_damping_ / 3, 2 * kLeast);
  while (!factor_damped(point, hessian, damping)) {
    damping *= is_first ? 100 : 8;
    if (damping > kMost) return std::nullopt;
  }
  return last_damping_ = damping;
}

PrimalDual Barrier::newton_direction(const Point& point, double mu, const Vector& residuals,
                                     const PrimalDual* predictor) const {
  ArrayXd wanted_low = mu * near_low_;
  ArrayXd wanted_high = mu * near_high_;
  if (predictor != nullptr) {
    wanted_low -= predictor->levels.array() * predictor->low * near_low_;
    wanted_high += predictor->levels.array() * predictor->high * near_high_;
  }
  const ArrayXd slopes = lagrangian_slopes(point).array() + mu * pull_ - wanted_low + wanted_high;
  Vector right(size_ + rows_);
  right << -slopes.head(size_), -residuals.array() - slopes.tail(rows_) / stiffness_.tail(rows_);
  constexpr double kResidualShare = 1e-10;  // The last digits come from SQP.
  PrimalDual step{system_.solve(right, kResidualShare)};
  step.multipliers = step.levels.tail(rows_);
  // Either equation gives a slack's step. Each keeps its digits where the other does not.
  const Vector by_constraint = times(point.constraints.slopes, step.levels.head(size_), rows_) +
                               residuals - stabilization_.cwiseProduct(step.multipliers);
  step.levels.tail(rows_) = is_stiff_.tail(rows_).select(
      (step.multipliers.array() - slopes.tail(rows_)) / stiffness_.tail(rows_),
      by_constraint.array());
  step.low = wanted_low - now_.low * (1 + near_low_ * step.levels.array());
  step.high = wanted_high - now_.high * (1 - near_high_ * step.levels.array());
  return step;
}

std::optional<Barrier::Predictor> Barrier::factor(const Point& point, const Triplets& hessian) {
  constexpr double kFar = 100;  // These two are in the units.
  constexpr double kWanted = 3;
  const std::optional<double> damping = factor_convex(point, hessian);
  if (!damping) return std::nullopt;
  const Vector now = residuals(point, now_.levels);
  Predictor found{newton_direction(point, 0, now), *damping};
  // Where nothing but the damping holds a step back, its length is in inverse proportion to that.
  // To shorten it in the line search would also shorten the way to the constraints.
  if (const double size = size_of(found.direction); size > kFar) {
    found.damping = std::min(*damping * size / kWanted, std::max(*damping, 1.0));
    if (!factor_damped(point, hessian, found.damping)) return std::nullopt;
    found.direction = newton_direction(point, 0, now);
  }
  return found;
}

PrimalDual Barrier::direction(const Point& point, const Vector& residuals) const {
  return newton_direction(point, mu_, residuals);
}

PrimalDual Barrier::corrected_direction(const Point& point, const PrimalDual& predictor) const {
  constexpr double kToLimit = 0.99;
  constexpr double kNearlyAsFar = 0.9;
  if (!has_limits()) return predictor;
  const Vector now = residuals(point, now_.levels);
  PrimalDual plain = direction(point, now);
  PrimalDual corrected = newton_direction(point, mu_, now, &predictor);
  const auto reach = [this](const PrimalDual& along) {
    return std::min(longest_primal(along, kToLimit), longest_dual(along, kToLimit));
  };
  const bool is_small =
      units_.size_of((corrected.levels - plain.levels).head(size_)) <= size_of(plain);
  return is_small && reach(corrected) > kNearlyAsFar * reach(plain) ? corrected : plain;
}

double Barrier::longest_primal(const PrimalDual& direction, double share) const {
  return std::min(longest_step(near_low_ * direction.levels.array(), share),
                  longest_step(-near_high_ * direction.levels.array(), share));
}

double Barrier::longest_dual(const PrimalDual& direction, double share) const {
  return std::min(longest_step(relative(direction.low, now_.low), share),
                  longest_step(relative(direction.high, now_.high), share));
}

double Barrier::complementarity(const PrimalDual& direction, double primal, double dual) const {
  if (!has_limits()) return 0;
  const ArrayXd move = primal * direction.levels.array();
  const auto sum = [&](const ArrayXd& near, const ArrayXd& multipliers, double sign) {
    return (near > 0).select((near.inverse() + sign * move) * multipliers, 0).sum();
  };
  return (sum(near_low_, now_.low + dual * direction.low, 1) +
          sum(near_high_, now_.high + dual * direction.high, -1)) /
         static_cast<double>(limit_count_);
}

WorkingSet Barrier::likely_active(const PrimalDual& predictor) const {
  WorkingSet sides(now_.levels.size(), LimitSide::none);
  for (Index i = 0; i < now_.levels.size(); ++i) {
    const double move = predictor.levels(i);
    if (is_fixed_(i) || near_low_(i) * move * now_.low(i) < predictor.low(i)) {
      sides[i] = LimitSide::low;
    } else if (-near_high_(i) * move * now_.high(i) < predictor.high(i)) {
      sides[i] = LimitSide::high;
    }
  }
  return sides;
}

Index Barrier::count_in_doubt(const PrimalDual& predictor) const {
  constexpr double kClear =
      0.1;  // The predictor covers all of a distance, or none, to within this.
  const auto count = [&](const ArrayXd& shares) {
    return (shares > kClear && shares < 1 - kClear).count();
  };
  return count(-near_low_ * predictor.levels.array()) +
         count(near_high_ * predictor.levels.array());
}

Vector Barrier::levels_after(const PrimalDual& direction, double length) const {
  const Vector levels = now_.levels + length * direction.levels;
  // Rounding must not put one on its limit.
  return (levels.array() > open_.low.array() && levels.array() < open_.high.array())
      .select(levels, now_.levels);
}

void Barrier::reset_slacks(const Point& point, Vector& levels) const {
  for (Index i = size_; i < levels.size(); ++i) {
    const auto room = [&](double level) {
      return std::min(level - open_.low(i), open_.high(i) - level);
    };
    const double value = point.constraints.values(i - size_);
    if (!is_fixed_(i) && room(value) >= room(levels(i))) levels(i) = value;
  }
}

void Barrier::move_to(Vector levels, const PrimalDual& direction, double primal, double dual) {
  constexpr double kFarthestFromCentre = 1e10;  // Their equation 16.
  now_.levels = std::move(levels);
  measure_distances();
  now_.multipliers += primal * direction.multipliers;
  const auto kept_near_centre = [&](const ArrayXd& multipliers, const ArrayXd& near) -> ArrayXd {
    return multipliers.max(mu_ / kFarthestFromCentre * near).min(mu_ * kFarthestFromCentre * near);
  };
  now_.low = kept_near_centre(now_.low + dual * direction.low, near_low_);
  now_.high = kept_near_centre(now_.high + dual * direction.high, near_high_);
}

}  // namespace talweg
