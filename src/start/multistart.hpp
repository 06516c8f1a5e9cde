// Rounds of short descents. Each begins at the best of a few dozen draws: fresh ones at first, and
// then redraws of a part of the best fits so far. The search goes on while better fits turn up.
#pragma once

#include "start/search.hpp"
#include "support/random.hpp"

namespace talweg {

struct SearchRows {
  const Rows& sample;
  const Rows& wide;  ///< More rows, in which to look for frequencies.
};

/// With `draws` off, it only descends from the request's known points.
FoundStart multistart(const Problem& problem, const SeparableModel& separable, SearchRows rows,
                      const StartSearch& request, Random& random, bool draws = true);

}  // namespace talweg
