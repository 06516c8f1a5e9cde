// Rounds off the kinks of an expression.
#pragma once

#include <vector>

#include "formula/graph.hpp"
#include "support/linear_algebra.hpp"

namespace talweg {

struct Smoothed {
  std::vector<NodeId> roots;
  /// For each kink, the original expression that is zero on it. The width over which kink k is
  /// rounded is the new parameter `first_width` + k.
  std::vector<NodeId> gaps;
};

/// Replaces |u| by sqrt(u^2 + width^2), and min, max and sqrt likewise.
Smoothed smooth(Graph& graph, std::span<const NodeId> roots, std::size_t first_width);

/// The largest size of each gap at a few points within `lengths` of x.
Vector ranges_of_gaps(const Vector& x, const Vector& lengths,
                      const std::function<Vector(const Vector&)>& gaps_at);

}  // namespace talweg
