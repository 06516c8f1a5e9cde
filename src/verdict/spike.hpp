// A distribution whose width is fitted can narrow on one value, where the likelihood has no limit.
#pragma once

#include "objective/joint.hpp"
#include "solve/descent.hpp"

namespace talweg {

/// Says so if some row's density is as narrow as the rounding of its response.
std::optional<NoOptimum> find_spike(const Problem& problem, const Joint& joint, const Vector& x);

/// Whether a descent that was cut short at this point was on its way to one.
bool heads_for_spike(Residuals& loss, const Point& point, const Box& box);

}  // namespace talweg
