// From the pooled model to the one with a parameter for each label, as Indexing describes.
#pragma once

#include "fit/dataset.hpp"

namespace talweg {

/// Once the pooled model is complete. `fixed` has the values of elements. Throws InputError.
void expand_indices(Dataset& data, const Values& fixed);

}  // namespace talweg
