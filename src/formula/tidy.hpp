// A graph to collected terms.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formula/terms.hpp"

namespace talweg {

/// The roots as terms, or nothing if they grow far beyond what could be printed.
std::optional<std::vector<Scaled>> tidy(const Graph& graph, std::span<const NodeId> roots,
                                        Terms& terms);

}  // namespace talweg
