// Shows the sampler how large the parameters of differential equations can be.
#pragma once

#include "kernel/rows.hpp"
#include "model/model.hpp"

namespace talweg {

/// The parameters that the equations or their initial values use.
std::vector<bool> parameters_of_equations(const Model& model);

/// An expression, in a copy of the model's graph, that has those at their sites. Each term of a
/// rate changes its state by about its own size over some stretch of the rows' times, and each
/// initial value is of about that size.
NodeId scales_of_equations(const Model& model, const Rows& rows, Graph& graph);

}  // namespace talweg
