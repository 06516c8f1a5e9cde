// Gives the routes of a likelihood's own parameters something to follow.
#pragma once

#include "model/model.hpp"

namespace talweg {

/// An expression in which each argument of each distribution meets what gives it a scale: a
/// standard deviation meets the residual, and a weight the number 1. Its value means nothing.
NodeId scales_of_distributions(const Model& model, Graph& graph);

}  // namespace talweg
