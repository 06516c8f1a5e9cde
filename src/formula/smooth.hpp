// Rounds off the kinks of an expression.
#pragma once

#include <vector>

#include "formula/graph.hpp"

namespace talweg {

struct Smoothed {
  NodeId root;
  /// For each kink, the original expression that is zero on it. The width over which kink k is
  /// rounded is the new parameter `first_width` + k.
  std::vector<NodeId> gaps;
};

/// Replaces |u| by sqrt(u^2 + width^2), and min, max and sqrt likewise.
Smoothed smooth(Graph& graph, NodeId root, std::size_t first_width);

}  // namespace talweg
