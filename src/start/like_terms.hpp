// Terms of one shape, such as peaks, can trade places without changing the curve.
#pragma once

#include "model/model.hpp"
#include "objective/box.hpp"

namespace talweg {

/// x with each such term in the place whose `given` values are nearest to its own. The others
/// ascend in their first parameter that is not linear. The caller must check that the curve is the
/// same.
Vector with_terms_in_order(const Model& model, const std::vector<bool>& is_linear,
                           const PartialStart& given, Vector x);

}  // namespace talweg
