#include "solve/constrained/quadratic_program.hpp"

namespace talweg {
namespace {

/// The size of the terms in each variable's slope of the Lagrangian, as a curvature.
Vector curvature_of_terms(const QuadraticModelAt& model, const Vector& multipliers) {
  constexpr double kLeastShare = 1e-6;  // Of the objective's unit, for one that has no terms.
  const Vector& sizes = model.units.variables;
  const Vector of_constraints = multipliers.tail(model.units.constraints.size()).cwiseAbs();
  const Vector terms =
      model.gradient.cwiseAbs() + symmetric_times(magnitudes(model.hessian), sizes) +
      transposed_times(magnitudes(model.point.constraints.slopes), of_constraints, sizes.size());
  return terms.cwiseMax(kLeastShare * model.units.objective * sizes.cwiseInverse())
      .cwiseQuotient(sizes);
}

}  // namespace

WorkingSet QuadraticProgram::least_working_set() const {
  WorkingSet sides(limits_.low.size());
  for (Index i = 0; i < limits_.low.size(); ++i)
    sides[i] = limits_.low(i) == limits_.high(i) ? LimitSide::low : LimitSide::none;
  return sides;
}

Vector QuadraticProgram::gaps(const Point& point, const WorkingSet& working_set) const {
  Vector gaps = levels_of(point);
  for (Index i = 0; i < gaps.size(); ++i) {
    const LimitSide side = working_set[i];
    gaps(i) = side == LimitSide::none
                  ? 0
                  : (side == LimitSide::low ? limits_.low(i) : limits_.high(i)) - gaps(i);
  }
  return gaps;
}

bool QuadraticProgram::factor(const QuadraticModelAt& model, const WorkingSet& working_set,
                              const Vector& added, const Vector& softness) {
  const Index size = added.size();
  const Units& units = model.units;
  Vector diagonal = Vector::Constant(std::ssize(working_set), kInfinity);
  for (Index i = 0; i < size; ++i) {
    if (working_set[i] == LimitSide::none) diagonal(i) = added(i);
  }
  for (Index row = 0; row < constraints_.size(); ++row) {
    if (working_set[size + row] == LimitSide::none) continue;
    const double unit = units.constraints(row);
    diagonal(size + row) = softness.size() == 0 ? 0 : softness(row) * unit / units.objective * unit;
  }
  return system_.factor(model.hessian, model.point.constraints.slopes, size, diagonal,
                        units.kkt_scales());
}

bool QuadraticProgram::solve_on_working_set(const QuadraticModelAt& model, const Vector& terms,
                                            const Guess& guess, QuadraticStep& step) {
  constexpr double kMostDamping = 1e4;  // At 1, each row's diagonal outweighs the rest of it.
  constexpr double kDampingGrowth = 100;
  const Index size = model.point.x.size();
  const Index rows = constraints_.size();
  const Triplets& slopes = model.point.constraints.slopes;
  const Vector to_limits = gaps(model.point, step.working_set);
  // Curved constraints that are redundant disagree by about as much as they are violated. This
  // keeps their multipliers from growing with that (Wright, 1998).
  constexpr double kMostStabilization = 1e-4;
  const double stabilization = std::min(
      to_limits.tail(rows).cwiseQuotient(model.units.constraints).lpNorm<Eigen::Infinity>(),
      kMostStabilization);
  Vector softness = Vector::Constant(rows, guess.softness);
  for (Index row = 0; row < rows && guess.softness == 0; ++row) {
    if (!constraints_.is_linear(row)) softness(row) = stabilization;
  }
  while (!factor(model, step.working_set, step.damping * terms, softness)) {
    step.damping = std::max(kDampingGrowth * step.damping, kLeastShift);
    if (step.damping > kMostDamping) return false;
  }

  step.multipliers = guess.multipliers;
  for (Index i = 0; i < size + rows; ++i) {
    if (step.working_set[i] == LimitSide::none) step.multipliers(i) = 0;
  }
  step.move = to_limits.head(size);
  const auto model_slopes = [&]() -> Vector {
    return model.gradient + symmetric_times(model.hessian, step.move) +
           transposed_times(slopes, step.multipliers.tail(rows), size);
  };
  Vector right(size + rows);
  right << -model_slopes(), to_limits.tail(rows) - times(slopes, step.move, rows);
  const Vector solution = system_.solve(right);
  step.move += solution.head(size);
  step.multipliers.tail(rows) += solution.tail(rows);
  step.multipliers.head(size) = -model_slopes();
  step.x = model.point.x + step.move;
  for (Index i = 0; i < size; ++i) {
    const LimitSide side = step.working_set[i];
    if (side == LimitSide::none) step.multipliers(i) = 0;
    if (side != LimitSide::none)
      step.x(i) = side == LimitSide::low ? limits_.low(i) : limits_.high(i);
  }
  // Larger ones come of constraints that contradict each other. A projection only passes by them.
  constexpr double kLargestMultiplier = 1e14;
  const double largest =
      step.multipliers.tail(rows).cwiseProduct(model.units.constraints).lpNorm<Eigen::Infinity>();
  return all_finite(step.move) && all_finite(step.multipliers) &&
         (largest <= kLargestMultiplier * model.units.objective || model.gradient.isZero(0));
}

LimitSide QuadraticProgram::wanted_side(const QuadraticStep& step, Index i, double level,
                                        double tolerance, double least_multiplier) const {
  const LimitSide side = step.working_set[i];
  if (side == LimitSide::none) {
    if (level < limits_.low(i) - tolerance) return LimitSide::low;
    return level > limits_.high(i) + tolerance ? LimitSide::high : LimitSide::none;
  }
  const bool pulls_away = static_cast<int>(side) * step.multipliers(i) < -least_multiplier;
  return pulls_away && limits_.low(i) < limits_.high(i) ? LimitSide::none : side;
}

std::optional<QuadraticStep> QuadraticProgram::solve(const QuadraticModelAt& model, Guess guess) {
  // Shares of a multiplier's unit. A wrong sign under the first is rounding. So is one under the
  // second, if its constraint has already been let go in vain.
  constexpr double kRoundedMultiplier = 1e-14;
  constexpr double kDegenerateMultiplier = 1e-9;
  constexpr int kBlockTries = 3;  // Then only one changes at a time, which cannot cycle.
  constexpr std::size_t kFewWrong = 4;
  constexpr double kShareOfTolerance = 0.25;  // The rest is left for the rounding of the step.
  const Index size = model.point.x.size();
  const Index count = limits_.low.size();
  if (guess.multipliers.size() == 0) guess.multipliers = Vector::Zero(count);
  const Vector terms = curvature_of_terms(model, guess.multipliers);
  const Vector multiplier_units = model.units.objective * model.units.all().cwiseInverse();
  Vector tolerances(count);
  tolerances << kLastBits * model.units.variables,
      kShareOfTolerance * model.units.tolerances(model.point) + kLastBits * model.units.constraints;

  QuadraticStep step{.working_set = guess.working_set, .damping = guess.damping};
  std::vector<bool> was_released(count);
  std::size_t fewest_wrong = count + 1;
  int block_tries = kBlockTries;
  for (int change = 0; change <= guess.most_changes; ++change) {
    if (!solve_on_working_set(model, terms, guess, step)) return std::nullopt;
    Vector levels(count);
    levels << step.x, model.point.constraints.values +
                          times(model.point.constraints.slopes, step.move, count - size);
    std::vector<std::pair<Index, LimitSide>> wrong;
    for (Index i = 0; i < count; ++i) {
      if (!guess.may_release && guess.working_set[i] != LimitSide::none) continue;
      const double least =
          (was_released[i] ? kDegenerateMultiplier : kRoundedMultiplier) * multiplier_units(i);
      const LimitSide wanted = wanted_side(step, i, levels(i), tolerances(i), least);
      if (wanted != step.working_set[i]) wrong.emplace_back(i, wanted);
    }
    if (wrong.empty()) return step;
    if (guess.must_settle_fast && change > 0 &&
        wrong.size() > std::max(kFewWrong, fewest_wrong / 2))
      break;
    if (wrong.size() < fewest_wrong) {
      fewest_wrong = wrong.size();
      block_tries = kBlockTries;
    } else if (block_tries-- <= 0) {
      wrong.resize(1);
    }
    for (const auto& [i, side] : wrong) {
      step.working_set[i] = side;
      if (side == LimitSide::none) was_released[i] = true;
    }
  }
  return std::nullopt;
}

}  // namespace talweg
