// Where the global search starts its next descent.
#pragma once

#include "objective/box.hpp"
#include "solve/search/basins.hpp"
#include "support/random.hpp"

namespace talweg {

/// A fresh point, or a variation on the best minima so far.
Vector propose_start(Objective& objective, const Box& box, const Vector& start,
                     const Basins& basins, Random random);

}  // namespace talweg
