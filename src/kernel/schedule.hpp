// The order of a program's row steps, and which of them run as one loop.
#pragma once

#include <span>
#include <vector>

#include "kernel/lowering.hpp"
#include "kernel/program.hpp"

namespace talweg {

/// A row step. The last two members are those of its Instruction.
struct Scheduled {
  NodeId node;
  Fusion fusion = Fusion::none;
  std::uint16_t length = 1;
};

/// The row steps among `nodes`, which are the results and all that they use. In both lists
/// operands come first.
std::vector<Scheduled> schedule(const Graph& graph, std::span<const NodeId> nodes,
                                std::span<const Factored> results);

}  // namespace talweg
