#include "verdict/watchdog.hpp"

#include "linalg/triangle.hpp"
#include "objective/formula_objective.hpp"

namespace talweg {
namespace {

/// Of the residuals. A step that leaves more has met rounding, or equations without a solution.
constexpr double kMostLeft = 0.5;

bool is_lost_in_rounding(const Linearisation& at, const Vector& x) {
  constexpr double kRounding = 100 * kEpsilon;  // With room for long sums.
  const Vector terms = at.jacobian.cwiseAbs() * x.cwiseAbs();
  return length_of(at.residuals) <= kRounding * length_of(terms);
}

/// Whether a slight move of the `free` variables can undo any residuals of this size, or of the
/// size of their rounding. Far out on an asymptote they vanish too, but so do their slopes.
bool is_regular(const Linearisation& at, const std::vector<Index>& free, const Vector& lengths) {
  constexpr double kSlight = 1e-4;  // Of a length. Where exp(-x) is lost in rounding, it is 0.03.
  Vector sizes = Vector::Zero(lengths.size());
  sizes(free) = lengths(free);
  const Matrix slopes = (at.jacobian * sizes.asDiagonal()).transpose();
  const Matrix triangle = triangular_factor(slopes);
  // Equations that are dependent leave a pivot as large as the rounding of their slopes.
  const Vector doubts = at.residuals.cwiseAbs() + at.noise + kEpsilon * column_norms(slopes);
  return (doubts.asDiagonal() * inverse_of_triangle(triangle)).norm() <= kSlight;
}

/// The shortest step, in these units, that solves the linear equations. Nothing if they have no
/// solution, since the valley then has a floor above zero.
std::optional<Vector> shortest_full_step(const Linearisation& at, const Vector& units) {
  Vector step =
      units.cwiseProduct(solve_least_squares(at.jacobian * units.asDiagonal(), -at.residuals));
  const double left = length_of(at.residuals + at.jacobian * step);
  if (!(left <= kMostLeft * length_of(at.residuals))) return std::nullopt;
  return step;
}

struct FullStepsEnd {
  Vector x;
  Linearisation at;
};

/// Steps until the residuals are lost in rounding, and then for as long as they shrink.
std::optional<FullStepsEnd> take_full_steps(const Evaluator& evaluator, FormulaObjective& formula,
                                            Vector x, const std::vector<Index>& free) {
  constexpr int kMostSteps = 50;  // The deconvolutions that were tried took up to 27.
  Vector scale = Vector::Zero(x.size());
  std::optional<FullStepsEnd> end;
  for (int steps = 0; steps < kMostSteps; ++steps) {
    evaluator.throw_if_stopped();
    const Linearisation at = formula.linearise(x);
    if (!all_finite(at.residuals) || !all_finite(at.jacobian)) break;
    if (end && !(length_of(at.residuals) < kMostLeft * length_of(end->at.residuals))) break;
    if (is_lost_in_rounding(at, x)) end = {x, at};

    // The scale never shrinks (Moré, 1978), or a variable that loses its influence would run off.
    scale(free) = scale.cwiseMax(column_norms(at.jacobian))(free).eval();
    const Vector units = (scale.array() > kUnderflow).select(scale.cwiseInverse(), 0);
    const std::optional<Vector> step = shortest_full_step(at, units);
    if (!step || evaluator.box().room(x, *step) < 1) break;
    x = evaluator.box().project(x + *step);
  }
  return end;
}

/// Null for any other objective.
FormulaObjective* formula_with_possible_root(Evaluator& evaluator) {
  auto* formula = dynamic_cast<FormulaObjective*>(&evaluator.objective());
  return formula != nullptr && formula->may_have_root() ? formula : nullptr;
}

}  // namespace

std::optional<Point> root_by_full_steps(Evaluator& evaluator, const Vector& x) {
  FormulaObjective* formula = formula_with_possible_root(evaluator);
  if (formula == nullptr) return std::nullopt;
  const std::vector<Index> free = evaluator.box().untouched(x);
  const std::optional<FullStepsEnd> end = take_full_steps(evaluator, *formula, x, free);
  if (!end || !is_regular(end->at, free, evaluator.path().positive_lengths(end->x)))
    return std::nullopt;

  Point root = evaluator.evaluate(end->x, Need::gradient);
  // What is left comes from the last bits of the variables, which the formula's noise leaves out.
  root.noise = std::max(root.noise, end->at.residuals.squaredNorm());
  return root.usable() ? std::optional(std::move(root)) : std::nullopt;
}

bool is_regular_root(Evaluator& evaluator, const Vector& x) {
  FormulaObjective* formula = formula_with_possible_root(evaluator);
  if (formula == nullptr) return false;
  const Linearisation at = formula->linearise(x);
  const Path& path = evaluator.path();
  // A variable that started at its answer has only its size to go by.
  const auto has_moved = path.travel().array() > kNoMove * x.array().abs();
  const Vector lengths = has_moved.select(path.travel(), path.positive_lengths(x));
  return is_lost_in_rounding(at, x) && is_regular(at, evaluator.box().untouched(x), lengths);
}

}  // namespace talweg
