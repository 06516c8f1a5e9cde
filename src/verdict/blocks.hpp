// With the shared variables held, each block of a block-arrow objective is a small problem of its
// own. So each gets a descent and a verdict to itself, at a cost linear in their number, and the
// verdict on the whole need probe only the border.
#pragma once

#include "solve/descent.hpp"
#include "verdict/explain.hpp"

namespace talweg {

struct BlockFindings {
  std::optional<Point> lower;  ///< Where the blocks ended, if that gains more than is negligible.
  /// That of the first block with no minimum, or else with no unique one.
  std::optional<Ending> worst;
};

/// Both may throw Stopped. The second takes rough descents, and so gives only a point.
BlockFindings verify_blocks(Evaluator& evaluator, const Point& point, const Setting& setting);
std::optional<Point> improve_blocks(Evaluator& evaluator, const Point& point);

}  // namespace talweg
