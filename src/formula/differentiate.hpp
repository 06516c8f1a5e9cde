// Exact derivatives, built as more nodes of the same graph.
#pragma once

#include <vector>

#include "formula/graph.hpp"

namespace talweg {

/// The partial derivatives of `root` by parameters 0 to `count` - 1, in one reverse sweep.
std::vector<NodeId> differentiate(Graph& graph, NodeId root, std::size_t count);

/// The same by these parameters.
std::vector<NodeId> differentiate(Graph& graph, NodeId root, std::span<const std::size_t> by);

/// A first-order bound on the rounding error of `root`, in units of the machine epsilon: the sum
/// of |v * d root / d v| over every intermediate value v that depends on a parameter.
NodeId rounding_sensitivity(Graph& graph, NodeId root);

}  // namespace talweg
