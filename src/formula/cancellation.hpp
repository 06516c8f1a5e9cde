// Forms that lose their digits for a small u, such as 1 - exp(u), and their equals that do not.
#pragma once

#include "formula/graph.hpp"

namespace talweg {

/// A Graph::Rule for 1 - exp(u), exp(u) - 1 and log(1 + u), where u has a parameter. As a fit runs
/// off towards a straight line, their rounding would make minima of its own.
std::optional<NodeId> without_cancellation(Graph& graph, const Node& node);

}  // namespace talweg
