// The place of an edge, as in h*(abs(t - mid) < width/2), has no slope to follow: the loss is a
// staircase in it. A direct search tries steps on a mesh, whose small whole ratios move one edge
// and leave the other, whether a box is written by its ends, its middle or its length.
#pragma once

#include "objective/problem.hpp"
#include "start/projection.hpp"
#include "support/random.hpp"

namespace talweg {

/// Gives x itself if it has no such parameter, or no step is better.
Vector search_mesh(const Problem& problem, const SeparableModel& separable, const Rows& rows,
                   Vector x, Random& random, Work& work);

}  // namespace talweg
