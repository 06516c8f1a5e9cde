#include "objective/objective.hpp"

#include <cfenv>

namespace talweg {

std::optional<Index> ConstraintValues::first_not_finite() const {
  for (Index row = 0; row < values.size(); ++row) {
    if (!std::isfinite(values(row))) return row;
  }
  for (const Triplet& slope : slopes) {
    if (!std::isfinite(slope.value)) return slope.row;
  }
  return std::nullopt;
}

bool Objective::saturates_at(const Vector& x) {
  std::feclearexcept(FE_UNDERFLOW | FE_OVERFLOW);
  evaluate(x, Need::gradient);
  return std::fetestexcept(FE_UNDERFLOW | FE_OVERFLOW) != 0;
}

}  // namespace talweg
