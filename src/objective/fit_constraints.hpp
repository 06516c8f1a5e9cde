// The options' constraints, on a model's parameters.
#pragma once

#include "model/model.hpp"
#include "objective/constraints.hpp"

namespace talweg {

/// Null if there are none. One that names `a[well]`, or `a` for all its elements, holds for each
/// label. `start` is where a function can be called. Throws InputError.
std::shared_ptr<const Constraints> constraints_on_parameters(const Model& model,
                                                             const Options& options,
                                                             const Vector& start);

/// The same constraints on groups that are fitted together. `places` has, for each group, the
/// variable of each parameter. One on shared parameters alone holds once.
std::shared_ptr<const Constraints> constraints_on_groups(const Constraints& of_one,
                                                         const std::vector<bool>& is_shared,
                                                         std::span<const std::vector<Index>> places,
                                                         std::span<const std::string_view> labels);

}  // namespace talweg
