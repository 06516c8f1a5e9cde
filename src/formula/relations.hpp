// The text of constraints, or of equations to solve, to a graph.
#pragma once

#include "formula/parser.hpp"

namespace talweg {

/// `difference`, which is the left side less the right, has this sign against zero.
struct Condition {
  NodeId difference;
  Relation::Sign sign;
  std::string text;
};

struct Conditions {
  Formula formula;  ///< Only its graph and its names are filled in.
  std::vector<Condition> list;
  std::string text;  ///< What the offsets of the names point into.
};

/// They may use the definitions of `formula`, which may be empty. Throws InputError.
Conditions parse_constraints(std::string_view formula, std::string_view constraints,
                             const IsDeclared& is_declared);

/// The same for `solve`, whose own lines may define functions and numbers.
Conditions parse_equations(std::string_view equations, const IsDeclared& is_declared);

}  // namespace talweg
