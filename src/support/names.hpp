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

  /// The names `a[1]`, `a[2]` and so on, unless `a` is itself a name.
  [[nodiscard]] std::vector<std::string> elements_of(std::string_view name) const;

  /// An entry for `a` becomes one for each element of it that has none of its own.
  template <class Map>
  [[nodiscard]] Map with_each_element(const Map& map) const {
    Map written_out = map;
    for (const auto& [name, value] : map) {
      const std::vector<std::string> elements = elements_of(name);
      if (!elements.empty()) written_out.erase(name);
      for (const std::string& element : elements) written_out.try_emplace(element, value);
    }
    return written_out;
  }

  /// For each name, whether the list has it or what it is an element of.
  [[nodiscard]] std::vector<bool> chosen(std::span<const std::string> list, Option option) const;

  /// One entry per name. Throws an InputError for an unknown name or a value that is not finite.
  [[nodiscard]] std::vector<std::optional<double>> arrange(const Values& values,
                                                           Option option) const;

 private:
  std::span<const std::string> names_;
  std::unordered_map<std::string_view, std::size_t> positions_;
};

/// As treated,2. Among several, one that holds a comma or a quote is quoted, as in CSV.
std::string joined_labels(std::span<const std::string> labels);

/// As a[treated,2].
std::string element_name(std::string_view base, std::span<const std::string> indices);

/// "a = 1, b = 2", shortened when there are many.
std::string describe_point(std::span<const std::string> names, std::span<const double> values);

}  // namespace talweg
