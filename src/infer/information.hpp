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

Index count_active(const Run& run);
/// A row of slopes for each constraint that is active at the end of the run.
Matrix active_normals(const Joint& joint, const Run& run);

}  // namespace talweg
