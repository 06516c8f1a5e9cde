#include "solve/constrained/states.hpp"

#include "objective/violation.hpp"
#include "support/random.hpp"

namespace talweg {

ConstraintsAtEnd::ConstraintsAtEnd(const Setting& setting, const Vector& x, const Vector& travel)
    : setting_(setting),
      constraints_(*setting.constraints),
      point_{.x = x, .constraints = constraints_.values_and_slopes(x, setting.box)},
      units_(constraints_, setting.box, travel, point_) {
  const Vector violations = constraints_.violations(point_.constraints.values).cwiseAbs();
  is_met_ = violations.array() <= units_.tolerances(point_).array();
  find_unresolved(violations);
  if (are_met() && !are_met_exactly()) find_poles_at_zero();
}

// If x = -1e-27 meets x >= 0 by standing for zero, it cannot meet 1/x <= 2 by its sign.
void ConstraintsAtEnd::find_poles_at_zero() {
  constexpr double kZero = 1e-12;  // Of a variable's size.
  const Vector& x = point_.x;
  const Vector rounded = (x.array().abs() < kZero * units_.sizes_for_zero(x).array()).select(0, x);
  is_met_ = !constraints_.values(setting_.box.project(rounded)).array().isInf();
  has_unresolved_ = !are_met();
}

// The tolerances trust the slopes, by which the last bit of x = 1e16 could take sin(x) to 2. So a
// move that by those slopes dwarfs a violation must also do so by the values.
void ConstraintsAtEnd::find_unresolved(const Vector& violations) {
  constexpr double kMove = 1e-3;  // Of each variable's size.
  // Multiples of the violation. They are far apart, so that mere curvature fails no constraint.
  constexpr double kBySlopes = 1e6;
  constexpr double kByValues = 100;
  constexpr int kMostTries = 20;  // A move may run along a constraint, or into a bound.
  const Vector& x = point_.x;
  const Vector reach = kMove * units_.sizes_for_zero(x);
  const Vector promised = times(magnitudes(point_.constraints.slopes), reach, violations.size());
  std::vector<Index> doubtful;
  for (Index row = 0; row < violations.size(); ++row) {
    if (is_met_(row) && violations(row) > 0 && !constraints_.is_linear(row) &&
        promised(row) > kBySlopes * violations(row))
      doubtful.push_back(row);
  }
  Random random(0);
  for (int tries = 0; tries < kMostTries && !doubtful.empty(); ++tries) {
    const Vector moved = x + reach.unaryExpr([&](double size) { return size * random.normal(); });
    const Vector changes =
        constraints_.values(setting_.box.project(moved)) - point_.constraints.values;
    std::erase_if(doubtful, [&](Index row) {
      return !(std::abs(changes(row)) < kByValues * violations(row));
    });
  }
  for (const Index row : doubtful) is_met_(row) = false;
  has_unresolved_ = !doubtful.empty();
}

bool ConstraintsAtEnd::are_met_exactly() const {
  return are_met() && talweg::are_met_exactly(constraints_, point_.constraints);
}

std::vector<ConstraintState> ConstraintsAtEnd::states(const Vector& multipliers) const {
  const Vector& values = point_.constraints.values;
  const Vector tolerances = units_.tolerances(point_);
  std::vector<ConstraintState> states;
  states.reserve(values.size());
  for (Index row = 0; row < values.size(); ++row) {
    const double distance = std::min(std::abs(values(row) - constraints_.limits().low(row)),
                                     std::abs(values(row) - constraints_.limits().high(row)));
    // The Lagrangian adds the multiplier times the left side, and so takes off the right side.
    // A plain minus would turn 0 into -0.
    const double slope = multipliers.size() > 0 ? 0 - multipliers(point_.x.size() + row) : kNaN;
    states.push_back(
        {.text = constraints_.text(row),
         .value = values(row),
         .is_met = is_met_(row),
         .active = (is_met_(row) && distance <= tolerances(row)) || std::abs(slope) > 0,
         .multiplier = slope});
  }
  return states;
}

std::unique_ptr<Objective> ConstraintsAtEnd::violation() const {
  return std::make_unique<Violation>(constraints_, setting_.box, units_.constraints, point_);
}

std::vector<std::string> ConstraintsAtEnd::held_variables() const {
  const Vector slopes = violation()->evaluate(point_.x, Need::gradient).gradient;
  std::vector<std::string> held;
  for (Index i = 0; i < slopes.size(); ++i) {
    if (setting_.box.blocks(point_.x, i, -slopes(i))) held.push_back(setting_.name_of(i));
  }
  return held;
}

}  // namespace talweg
