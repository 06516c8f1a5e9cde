// Whether each row's response and sigma are possible.
#pragma once

#include "fit/dataset.hpp"

namespace talweg {

/// The known standard deviation of a response's rows. `sigma` is that of FitOptions.
std::optional<NodeId> sigma_of(const Model& model, const Response& response,
                               std::optional<NodeId> sigma);

/// Throws an InputError that names a bad row. It also finds out whether the model has proportions.
void check_rows(Dataset& data, Loss loss, std::optional<NodeId> sigma);

}  // namespace talweg
