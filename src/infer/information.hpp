// Fisher's information in a fit's rows, as a mean over them.
#pragma once

#include "objective/joint.hpp"

namespace talweg {

/// Its root at the end of a run, for the `free` variables.
std::shared_ptr<const Curvature> information_factor(const Problem& problem, const Joint& joint,
                                                    const Run& run, const std::vector<Index>& free,
                                                    Work& work);

/// The part of it that is in the rows of these responses.
Curvature information_in(std::span<const std::size_t> responses, const Problem& problem,
                         const Joint& joint, const Vector& x, Work& work);

}  // namespace talweg
