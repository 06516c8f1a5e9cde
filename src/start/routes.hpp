// Finds where in a model each parameter meets something that gives it a scale. In
// exp(-(x - m)^2/s^2), m meets x in the difference, and s meets the fact that exp wants an argument
// near 1. No model is known by name.
#pragma once

#include <vector>

#include "formula/graph.hpp"

namespace talweg {

/// One step from a node up to a node that uses it.
struct Link {
  NodeId parent;
  int which;  ///< The operand that the route comes from.
  /// The parent's other operand, unless it has none or that is not known yet.
  std::optional<NodeId> sibling;
};

/// The way from a parameter up to its site, through operations that can be undone.
struct Route {
  enum class Site {
    position,   ///< Added to or compared with `beside`, which it cancels inside the data.
    magnitude,  ///< Added to `beside`, and of a similar size.
    argument,   ///< Of a function such as exp, so of order 1.
    angle,      ///< Of sin, cos or tan.
    phase,      ///< An angle, or part of one, that is the same in every row.
    power,      ///< An exponent that is the same in every row.
    base,       ///< Raised to the power `beside`, which varies.
  };

  std::vector<Link> links;
  Site site = Site::argument;
  std::optional<NodeId> beside;
  double cancelling_sign = 1;  ///< The route's value that cancels `beside` is this times `beside`.
  int guesses = 0;             ///< How many unknown values had to be passed over.
};

struct ParameterRoutes {
  std::size_t parameter;
  std::vector<Route> routes;
};

/// The parameters that are `drawn`, in an order in which each one's routes need only earlier ones.
/// The others are linear and never known, unless they are among the `known`.
std::vector<ParameterRoutes> plan_routes(const Graph& graph, NodeId prediction, NodeId response,
                                         const std::vector<bool>& drawn,
                                         const std::vector<bool>& known = {});

}  // namespace talweg
