#include "solve/terrain.hpp"

#include "solve/segments.hpp"

namespace talweg {

Terrain::Terrain(Objective& objective, const Box& box, const Vector& start, Monitor& monitor)
    : objective_(objective),
      box_(box),
      monitor_(monitor),
      start_(box.project(start)),
      travel_(Vector::Zero(start.size())) {
  // With more variables, few descents take enough steps to span them.
  constexpr Index kMostTracked = 12;
  if (traits().expensive && start.size() <= kMostTracked)
    first_moves_.resize(start.size(), start.size());
}

Point Terrain::evaluate(Vector x, Need need) {
  if (!std::isnan(start_value_)) heed_monitor();
  x = box_.project(std::move(x));
  if (!all_finite(x)) return {.x = std::move(x)};
  const bool estimated = need == Need::hessian && !traits().has_hessian;
  Point point = objective_.evaluate(std::move(x), estimated ? Need::gradient : need);
  met_minus_infinity_ |= point.value == -kInfinity;

  // An infinite slope against a bound, as of sqrt(x) at 0, only holds its variable there.
  for (Index i = 0; i < std::min(box_.low.size(), point.gradient.size()); ++i) {
    if (std::isinf(point.gradient(i)) && box_.blocks(point.x, i, -point.gradient(i))) {
      point.gradient(i) = std::copysign(1e150, point.gradient(i));
      if (point.has(Need::factor)) point.factor.col(i).setZero();
    }
  }
  if (!std::isfinite(point.noise)) point.noise = kEpsilon * std::abs(point.value);
  if (estimated && point.usable()) estimate_hessian(point);
  // Curvature that does not exist, as at the tip of a cone, counts as unknown.
  if (point.has(Need::hessian))
    point.hessian = point.hessian.array().isFinite().select(point.hessian, 0);
  return point;
}

void Terrain::complete(Point& point, Need need) {
  if (point.has(need)) return;
  Point completed = evaluate(point.x, need);
  if (completed.usable()) point = std::move(completed);
}

Vector Terrain::curvature_along(const Point& point, const Vector& direction) {
  const double forward = std::min(1.0, box_.room(point.x, direction));
  const double backward = std::min(1.0, box_.room(point.x, -direction));
  for (const double t : {forward >= backward ? forward : -backward, -backward}) {
    if (t == 0) break;
    const Point near = evaluate(point.x + t * direction, Need::gradient);
    if (near.usable()) return (near.gradient - point.gradient) / t;
  }
  return Vector::Zero(direction.size());
}

void Terrain::estimate_hessian(Point& point) {
  const Index size = point.x.size();
  const Vector steps = (point.x + nudge() * positive_lengths(point.x)) - point.x;
  Matrix columns(size, size);
  for (Index j = 0; j < size; ++j) {
    columns.col(j) = curvature_along(point, steps(j) * Vector::Unit(size, j)) / steps(j);
  }
  point.hessian = (columns + columns.transpose()) / 2;
}

void Terrain::visit(const Point& point) {
  if (std::isnan(start_value_)) {
    start_value_ = point.value;
  } else if (moves_ < first_moves_.cols()) {
    first_moves_.col(moves_++) = point.x - start_;
  }
  sum_over_segments(travel_.size(), [&](const auto& part) {
    part(travel_) = part(travel_).cwiseMax((part(point.x) - part(start_)).cwiseAbs());
    return 0.0;
  });
  met_minus_infinity_ = false;
  held_at_zero_.clear();
}

void Terrain::size_variables_held_at_zero(const Point& point) {
  held_at_zero_.clear();
  if (!point.has(Need::factor) || (start_.array() != 0).all()) return;
  const Vector influence = column_norms(point.factor);
  const double whole =
      std::max(influence.cwiseProduct(point.x.cwiseAbs()).maxCoeff(), std::sqrt(2 * point.value));
  for (Index i = 0; i < start_.size(); ++i) {
    // A variable that has lost its influence is not held: its Gauss-Newton step is long.
    const double effect =
        std::max(travel_(i) * influence(i), std::abs(point.gradient(i)) / influence(i));
    const double size = 1e-2 * whole / influence(i);
    if (start_(i) == 0 && effect < 1e-10 * whole && std::isnormal(size))
      held_at_zero_.emplace_back(i, size);
  }
}

bool Terrain::has_left_start(const Vector& x) const {
  return held_at_zero_.empty() && (travel_.array() > 1e-9 * x.array().abs()).all();
}

bool Terrain::rules_out_saddle(const Point& point) const {
  if (!traits().expensive || !has_left_start(point.x)) return false;
  if (traits().saddle_free) return true;
  if (moves_ < point.x.size() || !point.has(Need::factor)) return false;
  // Gram-Schmidt: each move must leave the span of those before it by more than rounding error,
  // and by more than the descent would overlook.
  const Vector influence = column_norms(point.factor);
  const double least = std::max(1e-8 * influence.cwiseProduct(lengths(point.x)).maxCoeff(),
                                10 * std::sqrt(2 * objective_.negligible_decrease(point)));
  Matrix moves = influence.asDiagonal() * first_moves_;
  for (Index k = 0; k < moves_; ++k) {
    for (Index j = 0; j < k; ++j) moves.col(k) -= moves.col(j).dot(moves.col(k)) * moves.col(j);
    const double novelty = moves.col(k).norm();
    if (!(novelty > least)) return false;
    moves.col(k) /= novelty;
  }
  return true;
}

Vector Terrain::positive_lengths(const Vector& x) const {
  const Vector known = lengths(x);
  return (known.array() > 0).select(known, 1);
}

bool Terrain::is_rounding(const Vector& step, const Vector& x) const {
  // A variable on its way to zero never runs out of bits, so its travel sets a floor.
  return (step.array().abs() <= 4 * kEpsilon * x.array().abs().max(1e-8 * travel_.array())).all();
}

std::vector<Index> Terrain::free_variables(const Point& point) const {
  std::vector<Index> free;
  free.reserve(point.x.size());
  for (Index i = 0; i < point.x.size(); ++i) {
    const bool pinned = box_.low_of(i) == box_.high_of(i);
    if (!pinned && !box_.blocks(point.x, i, -point.gradient(i))) free.push_back(i);
  }
  return free;
}

std::pair<Index, double> Terrain::largest_growth(const Vector& x) const {
  Index variable = 0;
  const auto first_sizes = (start_.array() != 0).select(start_.array().abs(), 1);
  const double factor = (x.array().abs() / first_sizes).maxCoeff(&variable);
  return {variable, factor};
}

Point Terrain::extend(const Vector& from, Point to, Need need) {
  constexpr int kPlainDoublings = 8;
  constexpr double kFarthest = 1e140;
  const Vector step = to.x - from;
  double stride = 1;
  for (int round = 0; to.x.lpNorm<Eigen::Infinity>() < kFarthest; ++round) {
    stride *= round < kPlainDoublings ? 2 : std::ldexp(1.0, round - kPlainDoublings + 2);
    Point farther = evaluate(from + stride * step, need);
    if (!clearly_lower(farther, to)) break;
    to = std::move(farther);
  }
  return to;
}

}  // namespace talweg
