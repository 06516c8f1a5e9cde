#include "solve/constrained/units.hpp"

namespace talweg {
namespace {

/// The most that is allowed on top of that for terms that stand for zero. Beside a pole, as of 1/x,
/// the terms are huge too.
constexpr double kMostForZero = 1e-8;

/// The largest term of a function, and the largest that some variable has no part in.
class LargestTerms {
 public:
  static constexpr Index kNoVariable = -1;

  void add(double size, Index variable = kNoVariable) {
    const bool is_of_owner = variable == owner_ && variable != kNoVariable;
    if (!is_of_owner) second_ = std::max(second_, std::min(size, first_));
    if (size > first_) owner_ = variable;
    first_ = std::max(first_, size);
  }
  [[nodiscard]] double largest() const { return first_; }
  [[nodiscard]] double without(Index variable) const {
    return variable == owner_ ? second_ : first_;
  }

 private:
  double first_ = 0;
  double second_ = 0;
  Index owner_ = kNoVariable;
};

/// The sizes of the variables give those of the functions, and these give a size to each variable
/// that is near zero.
class UnitFinder {
 public:
  UnitFinder(const Constraints& constraints, const Box& box, const Point& point,
             const Triplets& hessian, Units& units)
      : box_(box),
        point_(point),
        hessian_(hessian),
        violations_(constraints.violations(point.constraints.values).cwiseAbs()),
        slopes_(Vector::Zero(point.x.size())),
        sizes_(units.variables),
        units_(units) {
    if (point.has(Need::gradient))
      slopes_ = (point.gradient.array().abs() < kSteepest).select(point.gradient.cwiseAbs(), 0);
  }

  /// A size that is not zero is multiplied by `most_growth` at most.
  void run(double most_growth) {
    constexpr int kMostSweeps = 3;  // Sizes that are passed along a longer chain drift.
    int sweeps = 0;
    do {
      measure_functions();
      raise_variables(most_growth);
    } while (++sweeps < kMostSweeps && has_unknown());
    if (has_unknown()) {
      for (Index i = 0; i < sizes_.size(); ++i) {
        if (is_unknown(i)) sizes_(i) = std::isfinite(width(i)) ? width(i) : 1;
      }
      measure_functions();
      raise_variables(most_growth);
    }
    measure_functions();
  }

 private:
  [[nodiscard]] double width(Index i) const { return box_.high_of(i) - box_.low_of(i); }
  [[nodiscard]] bool is_unknown(Index i) const { return sizes_(i) == 0 && width(i) > 0; }
  [[nodiscard]] bool has_unknown() const {
    for (Index i = 0; i < sizes_.size(); ++i) {
      if (is_unknown(i)) return true;
    }
    return false;
  }

  /// Each constraint, and the objective, gets the size of its largest term.
  void measure_functions() {
    constexpr double kShareOfViolation = 0.3;  // A few units are then enough to remove it.
    rows_.assign(violations_.size(), {});
    for (const auto& [row, column, slope] : point_.constraints.slopes)
      rows_[row].add(std::abs(slope) * sizes_(column), column);
    units_.constraints.resize(violations_.size());
    for (Index row = 0; row < violations_.size(); ++row) {
      const double terms = rows_[row].largest();
      const double violation = (terms > 0 ? kShareOfViolation : 1) * violations_(row);
      // A smaller one is no term of its own: that of y >= 0 at y = -1e-31 is y's.
      if (violation > terms) rows_[row].add(violation);
      units_.constraints(row) = rows_[row].largest();
    }
    objective_ = {};
    for (Index i = 0; i < sizes_.size(); ++i) objective_.add(slopes_(i) * sizes_(i), i);
    for (const auto& [row, column, bend] : hessian_)
      objective_.add(std::abs(bend) * sizes_(row) * sizes_(column),
                     row == column ? row : LargestTerms::kNoVariable);
    units_.objective = objective_.largest();
  }

  /// For each variable, the least size at which it would match the other terms of some function.
  [[nodiscard]] Vector sizes_that_matter() const {
    Vector least = Vector::Constant(sizes_.size(), kInfinity);
    const auto consider = [&](Index i, double size) {
      if (size > 0) least(i) = std::min(least(i), size);
    };
    for (const auto& [row, column, slope] : point_.constraints.slopes)
      consider(column, rows_[row].without(column) / std::abs(slope));
    for (Index i = 0; i < least.size(); ++i) consider(i, objective_.without(i) / slopes_(i));
    for (const auto& [i, j, bend] : hessian_) {
      if (i != j) {
        consider(i, objective_.largest() / std::abs(bend * sizes_(j)));
        consider(j, objective_.largest() / std::abs(bend * sizes_(i)));
      } else if (objective_.without(i) > 0) {
        consider(i, std::sqrt(objective_.without(i) / std::abs(bend)));
      } else {
        consider(i, slopes_(i) / std::abs(bend));
      }
    }
    return least;
  }

  void raise_variables(double most_growth) {
    constexpr double kShare = 0.1;  // One that matters less than this is taken to be near zero.
    const Vector matters = sizes_that_matter();
    for (Index i = 0; i < matters.size(); ++i) {
      if (std::isinf(matters(i))) continue;
      const double size =
          sizes_(i) == 0 ? matters(i) : std::min(kShare * matters(i), most_growth * sizes_(i));
      sizes_(i) = std::max(sizes_(i), std::min(size, width(i)));
    }
  }

  const Box& box_;
  const Point& point_;
  const Triplets& hessian_;
  Vector violations_;
  Vector slopes_;
  Vector& sizes_;
  Units& units_;
  std::vector<LargestTerms> rows_;
  LargestTerms objective_;
};

}  // namespace

Units::Units(const Constraints& of, const Box& box, const Vector& travel, const Point& point,
             const Triplets& hessian) {
  constexpr double kShareOfTravel = 0.3;  // A variable that nears zero must keep some size.
  // Once a run has shown the sizes, a slope near zero must not inflate them.
  constexpr double kMostGrowth = 10;
  constexpr double kOfFixedZero = 1e-100;  // It never moves, and only must not be divided by.
  variables = point.x.cwiseAbs().cwiseMax(kShareOfTravel * travel);
  for (Index i = 0; i < box.low.size(); ++i) {
    const double width = box.high(i) - box.low(i);
    variables(i) = width > 0 ? std::min(variables(i), width) : std::abs(point.x(i));
  }
  const bool has_moved = !travel.isZero(0) && point.has(Need::gradient);
  UnitFinder(of, box, point, hessian, *this).run(has_moved ? kMostGrowth : kInfinity);
  variables = (variables.array() > 0).select(variables, kOfFixedZero);
  constraints = (constraints.array() > kUnderflow).select(constraints, 1);
  if (!(objective > kUnderflow)) objective = 1;
}

Units::Units(const Evaluator& evaluator, const Point& point, const Triplets& hessian)
    : Units(evaluator.constraints(), evaluator.box(), evaluator.path().usual_travel(point.x), point,
            hessian) {
  // Beside an infinite slope, as of sqrt(x) at 0, the derivatives promise far more than the values
  // have ever shown.
  constexpr double kOverValues = 1e6;
  if (evaluator.path().steps() == 0 || !point.has(Need::gradient)) return;
  const double seen = std::max({evaluator.path().fall_to(point), std::abs(point.value),
                                point.gradient.cwiseProduct(point.x).lpNorm<1>()});
  if (seen > kUnderflow) objective = std::min(objective, kOverValues * seen);
}

Vector Units::all() const {
  Vector joined(variables.size() + constraints.size());
  joined << variables, constraints;
  return joined;
}

Vector Units::kkt_scales() const {
  const double root = std::sqrt(objective);
  Vector scales(variables.size() + constraints.size());
  scales << variables / root, root * constraints.cwiseInverse();
  return scales;
}

Vector Units::sizes_for_zero(const Vector& x) const {
  constexpr double kLargest = 1e3;
  return variables.cwiseMin(x.cwiseAbs().cwiseMax(kLargest));
}

Vector Units::tolerances(const Point& point) const {
  // Terms that are all near zero may be the rounding of larger ones. But a steep slope, as of
  // sqrt(x) + 1 at 0, is no excuse for a value that is far above those terms.
  constexpr double kShareOfUnit = 1e-14;
  constexpr double kOverTerms = 10;
  const ConstraintValues& at = point.constraints;
  const Vector sizes = sizes_for_zero(point.x);
  Vector terms = Vector::Zero(constraints.size());
  Vector usual_terms = terms;
  for (const auto& [row, column, slope] : at.slopes) {
    terms(row) += std::abs(slope * point.x(column));
    usual_terms(row) += std::abs(slope) * sizes(column);
  }
  return kMissOverNoise * at.noise + (kShareOfUnit * constraints.cwiseMin(usual_terms))
                                         .cwiseMin(kOverTerms * terms)
                                         .cwiseMin(kMostForZero)
                                         .cwiseMax(kUnderflow);
}

Eigen::ArrayX<bool> met_exactly(const Constraints& constraints, const ConstraintValues& at) {
  const Eigen::ArrayXd violations = constraints.violations(at.values).cwiseAbs();
  return violations <= kMissOverNoise * at.noise.array() + kUnderflow && violations < kInfinity;
}

std::optional<Vector> met_with_zeros(const Constraints& constraints, const Box& box, Point point,
                                     const Units& units) {
  constexpr double kNearZero = 1e-6;  // Of its size. x^2 <= 0 is met to the root of the rounding.
  constexpr int kMostRounds = 4;      // A variable that is set to zero may break another row.
  const Vector limits = kNearZero * units.sizes_for_zero(point.x);
  for (int round = 0; round < kMostRounds; ++round) {
    const Eigen::ArrayX<bool> is_met = met_exactly(constraints, point.constraints);
    if (is_met.all()) return std::move(point.x);
    for (const auto& [row, i, slope] : point.constraints.slopes) {
      if (!is_met(row) && std::abs(point.x(i)) < limits(i)) point.x(i) = 0;
    }
    point.x = box.project(std::move(point.x));
    point.constraints = constraints.values_and_slopes(point.x, box);
  }
  return std::nullopt;
}

bool is_feasible(const Evaluator& evaluator, const Point& point) {
  const ConstraintValues& at = point.constraints;
  const Eigen::ArrayXd violations = evaluator.constraints().violations(at.values).cwiseAbs();
  // The units take as long as an evaluation, and decide only between the limits of `tolerances`.
  if ((violations == 0).all() || met_exactly(evaluator.constraints(), at).all()) return true;
  if ((violations > kMissOverNoise * at.noise.array() + kMostForZero).any()) return false;
  return (violations <= Units(evaluator, point).tolerances(point).array()).all();
}

}  // namespace talweg
