// The second-order condition, and what it leaves open: from a stationary point, the objective must
// rise along every principal direction, or stay level both ways.
#pragma once

#include "verdict/local_model.hpp"
#include "verdict/verdict.hpp"

namespace talweg {

struct CurvatureFindings {
  Verdict verdict;
  bool met_kink = false;  ///< As in Probe.
};

/// `stationary` is `minimum` or `on_kink`. The first lower point ends the test; otherwise the worst
/// finding stands.
CurvatureFindings test_curvature(const LocalModel& local, Verdict::Kind stationary);

}  // namespace talweg
