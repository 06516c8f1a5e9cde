#pragma once

#include "objective/joint.hpp"
#include "solve/descent.hpp"

namespace talweg {

/// A likelihood has no finite optimum if some rows can be predicted with certainty at no cost to
/// the others, as when classes do not overlap. Says so if that is the case at x.
std::optional<NoOptimum> find_separation(const Problem& problem, const Joint& joint,
                                         const Vector& x);

/// The cause, if all the rows or only some are certain.
const char* cause_of_separation(const Model& model, bool in_part);

/// Whether the model, with parameters x, predicts every one of these rows with certainty.
bool is_certain_on(const Problem& problem, const RowSet& rows, const Vector& x);

}  // namespace talweg
