// The step that minimises a quadratic model within the bounds and the linearised constraints. It is
// found by block principal pivoting (Júdice and Pires, 1994) from a guess at which of them hold
// with equality, and so takes one factorisation if the guess is right.
#pragma once

#include "linalg/kkt_system.hpp"
#include "solve/constrained/lagrangian.hpp"

namespace talweg {

/// The limit on which a variable or a constraint is held. An equality is on its low one.
enum class LimitSide : std::int8_t { low = -1, none = 0, high = 1 };
/// For each variable, and then for each constraint.
using WorkingSet = std::vector<LimitSide>;

struct QuadraticModelAt {
  const Point& point;
  const Vector& gradient;
  const Triplets& hessian;
  const Units& units;
};

struct QuadraticStep {
  Vector x;  ///< Where it ends, exactly on the bounds that hold it.
  Vector move;
  Vector multipliers;  ///< As in Point.
  WorkingSet working_set;
  double damping = 0;  ///< As it had to be raised.
};

class QuadraticProgram {
 public:
  explicit QuadraticProgram(const Evaluator& evaluator)
      : constraints_(evaluator.constraints()),
        limits_(all_limits(evaluator)),
        system_(evaluator.kkt_layout()) {}

  [[nodiscard]] const Box& limits() const { return limits_; }
  /// Of the equalities alone.
  [[nodiscard]] WorkingSet least_working_set() const;

  struct Guess {
    WorkingSet working_set;
    /// Among the many of redundant constraints, it finds those nearest to these. May be empty.
    Vector multipliers;
    /// Added to each variable's curvature, as a share of its own terms. It is raised until the
    /// model is convex along the working set.
    double damping = 0;
    int most_changes = 0;     ///< Of the working set.
    bool may_release = true;  ///< If not, what the guess holds stays held.
    /// In the units. If it is not 0, a constraint may be missed at a cost of its square over this.
    double softness = 0;
    /// It gives up when a change leaves more than half of many limits wrong.
    bool must_settle_fast = false;
  };
  /// Nothing if the working set does not settle.
  std::optional<QuadraticStep> solve(const QuadraticModelAt& model, Guess guess);

  /// As KktSystem::factor, with `added` on the Hessian's diagonal. `softness` is as in Guess, for
  /// each constraint.
  bool factor(const QuadraticModelAt& model, const WorkingSet& working_set, const Vector& added,
              const Vector& softness = {});
  [[nodiscard]] const KktSystem& system() const { return system_; }

 private:
  /// From each level to the limit that holds it, or 0.
  [[nodiscard]] Vector gaps(const Point& point, const WorkingSet& working_set) const;
  bool solve_on_working_set(const QuadraticModelAt& model, const Vector& terms, const Guess& guess,
                            QuadraticStep& step);
  [[nodiscard]] LimitSide wanted_side(const QuadraticStep& step, Index i, double level,
                                      double tolerance, double least_multiplier) const;

  const Constraints& constraints_;
  Box limits_;
  KktSystem system_;
};

}  // namespace talweg
