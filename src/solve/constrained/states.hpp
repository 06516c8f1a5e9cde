// How a setting's constraints stand at the end of a run.
#pragma once

#include "solve/constrained/units.hpp"
#include "solve/search/runs.hpp"

namespace talweg {

class ConstraintsAtEnd {
 public:
  /// `travel` is as in Path.
  ConstraintsAtEnd(const Setting& setting, const Vector& x, const Vector& travel);

  /// `multipliers` are as in Point, or empty if there is no minimum.
  [[nodiscard]] std::vector<ConstraintState> states(const Vector& multipliers = {}) const;
  [[nodiscard]] bool are_met() const { return is_met_.all(); }
  /// As met_with_zeros.
  [[nodiscard]] std::optional<Vector> exact_point() const;
  /// Whether some constraint is broken, by less than the last digits of the variables can change
  /// it.
  [[nodiscard]] bool has_unresolved() const { return has_unresolved_; }
  /// As in saturation.hpp. Those count as broken too.
  [[nodiscard]] bool has_saturated() const { return has_saturated_; }
  /// In the units that they have there.
  [[nodiscard]] std::unique_ptr<Objective> violation() const;
  /// The variables that only their bounds keep from lowering the violation.
  [[nodiscard]] std::vector<std::string> held_variables() const;

 private:
  [[nodiscard]] Vector gaps_to_limits() const;
  void find_unresolved();

  const Setting& setting_;
  const Constraints& constraints_;
  Point point_;
  Units units_;
  Eigen::ArrayX<bool> is_met_;
  bool has_unresolved_ = false;
  bool has_saturated_ = false;
};

/// What is minimised to find a root. It must not outlive the setting.
inline ObjectiveFactory violation_from(const Vector& start, const Setting& setting) {
  return [at = ConstraintsAtEnd(setting, start, Vector::Zero(start.size()))] {
    return at.violation();
  };
}

}  // namespace talweg
