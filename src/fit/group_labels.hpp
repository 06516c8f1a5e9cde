// Finds the fitted label that one in new data means.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace talweg {

/// The place of each label among the `known` ones: that with the same text, or else the only one
/// with the same value, as 1, 1.0 and True have.
std::vector<std::optional<std::size_t>> match_labels(std::span<const std::string> labels,
                                                     std::span<const std::string> known);

}  // namespace talweg
