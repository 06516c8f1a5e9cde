// Finds the fitted label that one in new data means.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace talweg {

/// The place of each label among the `known` ones: that with the same text, or else the only one
/// with the same value, as 1, 1.0 and True have.
std::vector<std::optional<std::size_t>> match_labels(std::span<const std::string> labels,
                                                     std::span<const std::string> known);

/// Two labels that differ only in letter case, if there are any.
std::optional<std::pair<std::string, std::string>> labels_alike(
    std::span<const std::string> labels);

}  // namespace talweg
