// Rewrites of a graph that make its program cheaper to run.
#pragma once

#include <span>
#include <vector>

#include "formula/graph.hpp"

namespace talweg {

/// A value as scale * core, where the scale is the same for all rows.
struct Factored {
  NodeId scale;
  NodeId core;
};

/// Turns small whole powers into products, and special cases of a function into that function, so
/// that a value shares its work with its slopes.
std::vector<NodeId> expand_functions(Graph& graph, std::span<const NodeId> roots);

/// Moves parameter-only factors out of the work done per row, fuses multiply-adds, shares
/// reciprocals, takes powers through exp and log, and turns Op::chain into a plain product. Where
/// the original is finite the result either agrees to rounding or is not finite; the caller then
/// runs the original.
std::vector<Factored> hoist_factors(Graph& graph, std::span<const NodeId> roots);

}  // namespace talweg
