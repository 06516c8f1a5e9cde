// Matching the names in options to the variables of a formula.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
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

  /// Says whether an option may name what is not here.
  using MayLack = std::function<bool(const std::string& name)>;

  /// Calls `visit(place, value)` for each entry. One for `a` stands for `a[1]`, `a[2]` and so on,
  /// and comes before those that they have of their own. Throws an InputError for an unknown name.
  template <class Map, class Visit>
  void for_each(const Map& map, Option option, const MayLack& may_lack, const Visit& visit) const {
    std::vector<std::pair<std::size_t, const typename Map::mapped_type*>> own;
    for (const auto& [name, value] : map) {
      if (const std::optional<std::size_t> place = find(name)) {
        own.emplace_back(*place, &value);
      } else {
        for (const std::size_t element : elements_of(name, option, may_lack)) visit(element, value);
      }
    }
    for (const auto& [place, value] : own) visit(place, *value);
  }

  /// For each name, whether the list has it or what it is an element of.
  [[nodiscard]] std::vector<bool> chosen(std::span<const std::string> list, Option option) const;

  /// One entry per name. Throws an InputError for an unknown name or a value that is not finite.
  [[nodiscard]] std::vector<std::optional<double>> arrange(const Values& values, Option option,
                                                           const MayLack& may_lack = {}) const;

 private:
  [[nodiscard]] std::size_t slot_for(std::string_view name) const;
  [[nodiscard]] std::vector<std::size_t> elements_of(const std::string& name, Option option,
                                                     const MayLack& may_lack) const;

  std::span<const std::string> names_;
  /// A hash table of places, with linear probing. A map would take ten times as long to fill.
  std::vector<std::uint32_t> slots_;
};

/// The a of a[1].
inline std::string_view base_of(std::string_view name) { return name.substr(0, name.find('[')); }

/// As treated,2. Among several, one that holds a comma or a quote is quoted, as in CSV.
std::string joined_labels(std::span<const std::string> labels);

/// As a[treated,2].
std::string element_name(std::string_view base, std::span<const std::string> indices);

/// "a = 1, b = 2", shortened when there are many.
std::string describe_point(std::span<const std::string> names, std::span<const double> values);

}  // namespace talweg
