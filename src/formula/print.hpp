// A graph to formula text.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "formula/graph.hpp"

namespace talweg {

/// Text repeats what the graph shares, so it can be exponentially longer.
inline constexpr std::size_t kMostPrintedBytes = std::size_t{1} << 20;

/// Tidy formulas that parse back, with parameter i as names[i]. The graph may use no columns.
/// Throws InputError if they are too long in all, or too deep for the parser.
std::vector<std::string> print_formulas(const Graph& graph, std::span<const NodeId> roots,
                                        std::span<const std::string> names);

/// Throws the InputError for formulas beyond kMostPrintedBytes.
[[noreturn]] void refuse_long_formulas();

}  // namespace talweg
