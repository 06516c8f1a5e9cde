// Matching the names in options to the variables of a formula.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "talweg/base.hpp"

namespace talweg {

class NameIndex {
 public:
  explicit NameIndex(std::span<const std::string> names);

  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;

  /// Throws an InputError that blames the option or other source if the name is unknown.
  [[nodiscard]] std::size_t at(std::string_view name, Option option) const;
  [[nodiscard]] std::size_t at(std::string_view name, std::string_view source) const;

  /// One entry per name. Throws an InputError for an unknown name or a value that is not finite.
  [[nodiscard]] std::vector<std::optional<double>> arrange(const Values& values,
                                                           Option option) const;

 private:
  std::span<const std::string> names_;
  std::unordered_map<std::string_view, std::size_t> positions_;
};

/// "a = 1, b = 2", shortened when there are many.
std::string describe_point(std::span<const std::string> names, std::span<const double> values);

}  // namespace talweg
