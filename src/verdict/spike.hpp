// A distribution whose width is fitted can narrow on one value, where the likelihood has no limit.
#pragma once

#include "objective/joint.hpp"
#include "solve/descent.hpp"

namespace talweg {

/// Says so if some row's density is as narrow as the rounding of its response.
std::optional<NoOptimum> find_spike(const Problem& problem, const Joint& joint, const Vector& x);

/// Tells which of a search's rough fits are no answer. Threads may share one.
class SpikeScreen {
 public:
  SpikeScreen(const Problem& problem, const Rows& rows);

  /// Whether the point is on a spike, on its way to one, or a spurious maximum: one where a narrow
  /// component holds a few rows that lie close by chance (McLachlan and Peel, 2000, section 3.10).
  [[nodiscard]] bool rejects(Residuals& loss, const Point& point, const Box& box) const;

 private:
  const Problem& problem_;
  const Rows& rows_;
  Program counts_;  ///< Of the rows on a spike, and of those on a narrow peak.
};

}  // namespace talweg
