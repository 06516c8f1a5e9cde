// The mean loss over several groups of rows, with its curvature in block-arrow form.
#pragma once

#include "objective/joint.hpp"

namespace talweg {

std::unique_ptr<Residuals> make_joint_objective(const Joint& joint, const CompiledModel& model,
                                                bool saddle_free);

}  // namespace talweg
