// Starting values for an objective without data.
#pragma once

#include "objective/box.hpp"
#include "support/random.hpp"

namespace talweg {

/// Fills in the open values with a seeded guess at which the objective can be evaluated, if one
/// is found. A later `attempt` begins farther from 1.
Vector guess_start(const std::function<bool(const Vector&)>& is_usable, const PartialStart& start,
                   const Box& box, Random random, int attempt = 0);

}  // namespace talweg
