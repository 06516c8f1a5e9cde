// Finds the fitted group that a label in new data means.
#pragma once

#include <optional>
#include <span>

#include "talweg/model.hpp"

namespace talweg {

/// The curve of each label: that with the same text, or else the only one with the same value, as
/// 1, 1.0 and True have.
std::vector<std::optional<std::size_t>> curves_of(std::span<const std::string> labels,
                                                  std::span<const Curve> curves);

}  // namespace talweg
