// The integrals that normalise a model's densities, by adaptive Gauss-Kronrod quadrature on the
// kernel.
#pragma once

#include "kernel/program.hpp"
#include "model/model.hpp"
#include "support/linear_algebra.hpp"

namespace talweg {

/// Threads may share one.
class Quadrature {
 public:
  /// It computes the integrals' derivatives up to `order`, which is 0, 1 or 2. The others are 0.
  Quadrature(Graph& graph, const std::vector<Integral>& integrals, int order);

  /// The parameters x, and after them the inputs that `Integral` describes. An integral is NaN if
  /// its density is negative anywhere, or if it does not converge.
  [[nodiscard]] Vector with_inputs(const Vector& x) const;

 private:
  struct Compiled {
    Integral integral;
    Program integrands;  ///< The density, and then its derivatives in the order of the inputs.
    Program offsets;     ///< What is added to or taken from the variable, as a peak's center is.
  };

  std::vector<Compiled> compiled_;
};

}  // namespace talweg
