// Stopping rules for descents that serve another task, and need no verdict. An end that breaks a
// constraint is not usable.
#pragma once

#include "solve/descent.hpp"

namespace talweg {

/// Enough steps for a rough descent to show which minimum it is bound for.
inline constexpr std::int64_t kRoughSteps = 60;
/// Two rough descents whose objectives differ by less than this share have met the same minimum.
inline constexpr double kSameFit = 1e-5;
/// A gain that is not worth another rough step: a hundredth of that.
inline constexpr double kSmallGain = 1e-7;

struct Settled {
  Point point;
  bool at_rest = false;  ///< If not, the steps ran out first.
};

/// Trust-region steps until they come to rest. May throw Stopped.
Settled descend_until_settled(Objective& objective, const Box& box, const Vector& start,
                              std::int64_t most_steps, Monitor& monitor,
                              const Constraints* constraints = nullptr);

/// For searches that make thousands of descents. It stops once the gains shrink and are under a
/// ten-millionth of a fit's objective, or of another's fall so far. It also stops when the monitor
/// does.
Point descend_roughly(Objective& objective, const Vector& start, const Setting& setting,
                      std::int64_t most_steps);

}  // namespace talweg
