// An expression as a sum of terms, each with a factor that holds no variable.
#pragma once

#include "formula/parser.hpp"

namespace talweg {

struct WeightedTerm {
  NodeId node;
  NodeId weight;
  std::vector<const LongSum*> sums;  ///< That it is inside, from the outermost.
};

/// Of the formula's expression, in a copy of its graph. Nothing if shared parts make them too many.
std::optional<std::vector<WeightedTerm>> weighted_terms(const Formula& formula, Graph& graph);

}  // namespace talweg
