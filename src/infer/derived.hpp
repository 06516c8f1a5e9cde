// Derived quantities, with errors by the delta method, and profile intervals.
#pragma once

#include "infer/uncertainty.hpp"

namespace talweg {

/// They are compiled once for all the groups, and threads may share them.
class DerivedQuantities {
 public:
  /// With `hessians`, they can be profiled.
  DerivedQuantities(const Model& model, bool hessians);

  /// For one group of a joint, at the end of `run`. The profiles' work is added to `work`.
  [[nodiscard]] std::vector<DerivedQuantity> estimate(const Problem& problem, const Joint& joint,
                                                      std::size_t group, const Run& run,
                                                      const Uncertainty& uncertainty,
                                                      Work& work) const;

  /// Those of `all` that are the same in every group.
  [[nodiscard]] std::vector<DerivedQuantity> shared_among(std::vector<DerivedQuantity> all,
                                                          const Problem& problem) const;

  /// Without values.
  [[nodiscard]] std::vector<DerivedQuantity> unknown() const;

  /// A profile's refits are dense.
  static bool can_profile(const Joint& joint) { return joint.size() <= kFewUnknowns; }

 private:
  struct Compiled : Derived::Instance {
    /// Of its own parameters alone. It gives the value, the gradient, and perhaps the Hessian.
    std::shared_ptr<const Program> program;
  };

  /// As a function of a joint's variables, of which it has those in `used`.
  static Point evaluate(const Compiled& quantity, const std::vector<Index>& used, const Vector& x,
                        Need need);

  /// Those that many of the quantities use.
  [[nodiscard]] std::vector<Index> common_parameters() const;

  std::vector<Compiled> quantities_;
};

}  // namespace talweg
