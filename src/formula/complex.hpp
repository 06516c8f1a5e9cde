// Complex arithmetic, written out as real nodes of a graph.
#pragma once

#include <optional>

#include "formula/graph.hpp"

namespace talweg {

struct Complex {
  NodeId re = 0;
  std::optional<NodeId> im;  ///< Missing in a real value.
};

/// The principal value of an operation of one or two operands. Nothing, if it has no complex form.
std::optional<Complex> apply_complex(Graph& graph, Op op, Complex a, Complex b);

/// The angle, from -pi to pi.
NodeId complex_argument(Graph& graph, Complex z);

}  // namespace talweg
