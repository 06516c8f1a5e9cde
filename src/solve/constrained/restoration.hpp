// Steps that only lower the violation of the constraints, for when a method can find no others.
#pragma once

#include "solve/evaluator.hpp"

namespace talweg {

/// A point where the violation is all but gone, or at least much lower. Nothing if it comes to rest
/// before.
std::optional<Vector> restore_feasibility(Evaluator& evaluator, const Point& start);

}  // namespace talweg
