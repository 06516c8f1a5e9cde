#pragma once

#include "fit/dataset.hpp"

namespace talweg {

/// Computes the response and the model's costly terms of the data alone, and checks that the
/// response and sigma suit the loss. Throws an InputError that names the first bad row.
void prepare_columns(Dataset& data, Loss loss);

}  // namespace talweg
