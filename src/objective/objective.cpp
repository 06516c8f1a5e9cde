#include "objective/objective.hpp"

#include <cfenv>

namespace talweg {

bool Objective::saturates_at(const Vector& x) {
  std::feclearexcept(FE_UNDERFLOW | FE_OVERFLOW);
  evaluate(x, Need::gradient);
  return std::fetestexcept(FE_UNDERFLOW | FE_OVERFLOW) != 0;
}

}  // namespace talweg
