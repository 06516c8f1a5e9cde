// Where curvature alone cannot show that a stationary point is a minimum, values decide. Each probe
// moves along a direction of weak curvature, and is brought back onto the constraints.
#pragma once

#include "solve/constrained/quadratic_program.hpp"
#include "verdict/verdict.hpp"

namespace talweg {

struct StationaryPoint {
  const QuadraticModelAt& model;
  const QuadraticStep& step;  ///< What is left of Newton's.
  const WorkingSet& held;     ///< The limits that it would cost something to leave.
  double firm_curvature;      ///< In the units. A direction with more needs no probe.
  bool is_smooth;             ///< If not, the curvature is no guide, and every direction needs one.
};

Verdict probe_along_constraints(Evaluator& evaluator, QuadraticProgram& program,
                                const StationaryPoint& at, Strictness strictness);

}  // namespace talweg
