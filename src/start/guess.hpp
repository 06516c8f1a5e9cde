// Starting values for an objective without data.
#pragma once

#include "objective/box.hpp"
#include "objective/objective.hpp"
#include "support/random.hpp"

namespace talweg {

/// Fills in the open values with a seeded guess at which the objective can be evaluated, if one
/// is found.
Vector guess_start(Objective& objective, const PartialStart& start, const Box& box, Random random);

}  // namespace talweg
