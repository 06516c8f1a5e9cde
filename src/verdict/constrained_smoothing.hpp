// Kinks under constraints, by continuation: they are rounded off, and sharpened a step at a time.
#pragma once

#include "solve/descent.hpp"
#include "solve/search/runs.hpp"

namespace talweg {

/// Where a descent ended, with the multipliers as in Point if that is a minimum.
struct ConstrainedEnd {
  Run run;
  Vector multipliers;
};
using RunToVerdict = std::function<ConstrainedEnd(Descent&, const Setting&, const Plan&)>;

struct SmoothedEnd {
  Vector x;  ///< It meets the true constraints.
  /// Empty unless it is a minimum of a problem within eight digits of the true one.
  Vector multipliers;
};

/// Nothing if there are no kinks, or if no descent ends within the constraints.
std::optional<SmoothedEnd> continue_from_smoothed(Evaluator& evaluator, const Point& from,
                                                  const Setting& setting,
                                                  const RunToVerdict& run_to_verdict);

}  // namespace talweg
