#include "solve/constrained/states.hpp"

#include "objective/violation.hpp"
#include "solve/constrained/saturation.hpp"
#include "support/random.hpp"

namespace talweg {

ConstraintsAtEnd::ConstraintsAtEnd(const Setting& setting, const Vector& x, const Vector& travel)
    : setting_(setting),
      constraints_(*setting.constraints),
      point_{.x = x, .constraints = constraints_.values_and_slopes(x, setting.box)},
      units_(constraints_, setting.box, travel, point_) {
  const Vector violations = constraints_.violations(point_.constraints.values).cwiseAbs();
  is_met_ = violations.array() <= units_.tolerances(point_).array();
  find_unresolved();
  for (const Index row : saturated_constraints(constraints_, setting.box, point_, travel)) {
    is_met_(row) = false;
    has_saturated_ = true;
  }
}

// The tolerances trust the slopes, by which the last bit of x = 1e16 could take sin(x) to 2. So a
// move that by those slopes dwarfs the gap to a limit must also do so by the values.
void ConstraintsAtEnd::find_unresolved() {
  constexpr double kMove = 1e-3;  // Of each variable's size.
  // Multiples of the gap. They are far apart, so that mere curvature fails no constraint.
  constexpr double kBySlopes = 1e6;
  constexpr double kByValues = 100;
  constexpr int kMostTries = 20;  // A move may run along a constraint, or into a bound.
  const Vector& x = point_.x;
  const Vector reach = kMove * units_.sizes_for_zero(x);
  const Vector gaps = gaps_to_limits();
  const Vector tolerances = units_.tolerances(point_);
  const Vector promised = times(magnitudes(point_.constraints.slopes), reach, gaps.size());
  std::vector<Index> doubtful;
  for (Index row = 0; row < gaps.size(); ++row) {
    if (gaps(row) <= tolerances(row) && gaps(row) > 0 && !constraints_.is_linear(row) &&
        promised(row) > kBySlopes * gaps(row))
      doubtful.push_back(row);
  }
  Random random(0);
  for (int tries = 0; tries < kMostTries && !doubtful.empty(); ++tries) {
    const Vector moved = x + reach.unaryExpr([&](double size) { return size * random.normal(); });
    const Vector changes =
        constraints_.values(setting_.box.project(moved)) - point_.constraints.values;
    std::erase_if(doubtful,
                  [&](Index row) { return !(std::abs(changes(row)) < kByValues * gaps(row)); });
  }
  for (const Index row : doubtful) is_met_(row) = false;
  has_unresolved_ = !doubtful.empty();
}

Vector ConstraintsAtEnd::gaps_to_limits() const {
  const Vector& values = point_.constraints.values;
  const Box& limits = constraints_.limits();
  return (values - limits.low).cwiseAbs().cwiseMin((values - limits.high).cwiseAbs());
}

std::optional<Vector> ConstraintsAtEnd::exact_point() const {
  return are_met() ? met_with_zeros(constraints_, setting_.box, point_, units_) : std::nullopt;
}

std::vector<ConstraintState> ConstraintsAtEnd::states(const Vector& multipliers) const {
  const Vector& values = point_.constraints.values;
  const Vector tolerances = units_.tolerances(point_);
  const Vector gaps = gaps_to_limits();
  std::vector<ConstraintState> states;
  states.reserve(values.size());
  for (Index row = 0; row < values.size(); ++row) {
    // The Lagrangian adds the multiplier times the left side, and so takes off the right side.
    // A plain minus would turn 0 into -0.
    const double slope = multipliers.size() > 0 ? 0 - multipliers(point_.x.size() + row) : kNaN;
    states.push_back(
        {.text = constraints_.text(row),
         .value = values(row),
         .is_met = is_met_(row),
         .active = (is_met_(row) && gaps(row) <= tolerances(row)) || std::abs(slope) > 0,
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
