#pragma once

#include "model/model.hpp"
#include "start/projection.hpp"

namespace talweg {

/// Among parameters that give the same curve, picks those that a person would write: positive
/// widths, rates and amplitudes, phases within half a turn of zero, and like terms in ascending
/// order. Signs that are `kept` stay.
Vector most_natural(const Model& model, const SeparableModel& separable, const Rows& rows,
                    const std::vector<bool>& kept, Vector x);

}  // namespace talweg
