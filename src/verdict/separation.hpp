#pragma once

#include "objective/joint.hpp"

namespace talweg {

/// A likelihood has no finite optimum if some rows can be predicted with certainty at no cost to
/// the others, as when classes do not overlap. Says so if that is the case at x, and is otherwise
/// null.
const char* find_separation(const Problem& problem, const Joint& joint, const Vector& x);

/// Whether the model, with parameters x, predicts every one of these rows with certainty.
bool is_certain_on(const Problem& problem, const RowSet& rows, const Vector& x);

}  // namespace talweg
