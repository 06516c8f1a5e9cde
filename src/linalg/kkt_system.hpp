// The system of Karush, Kuhn and Tucker for n variables and m constraints:
//   [ H + diag(p)      J'    ] [ step        ]
//   [      J       -diag(d)  ] [ multipliers ]
// A variable whose p is infinite is held, and a constraint whose d is infinite is left out.
#pragma once

#include "linalg/indefinite_factor.hpp"

namespace talweg {

class KktSystem {
 public:
  explicit KktSystem(std::shared_ptr<CommonLayout> layout) : factor_(std::move(layout)) {}

  /// `diagonal` is p and then d. Each of `scales` should bring its row and column near 1. Says
  /// whether H + diag(p) is positive definite along the constraints, which the inertia shows
  /// (Nocedal and Wright, theorem 16.3). Only then can the system be solved.
  bool factor(const Triplets& hessian, const Triplets& jacobian, Index variables,
              const Vector& diagonal, const Vector& scales);

  /// It is 0 for what is held or left out. `residual_share` is of the right side.
  [[nodiscard]] Vector solve(const Vector& right_side, double residual_share = 1e-13) const;

 private:
  void equilibrate();

  Triplets entries_;  ///< Scaled, with the diagonal first.
  Vector scales_;
  Vector shifts_;  ///< What was added to the diagonal only so that it can be factored.
  IndefiniteFactor factor_;
};

}  // namespace talweg
