// Decides which names of a model are columns and which are parameters.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formula/parser.hpp"
#include "support/names.hpp"
#include "table/table.hpp"

namespace talweg {

/// Looks names up in a header: exactly if possible, and otherwise in any letter case or, as $2, by
/// place.
class Header {
 public:
  explicit Header(const Source& source);

  struct Match {
    std::size_t index;
    bool exact;
  };

  /// Throws an InputError if several columns match.
  [[nodiscard]] std::optional<Match> find(std::string_view name) const;

  /// It must not outlive this.
  [[nodiscard]] IsDeclared has_column() const {
    return [this](const std::string& name) { return find(name).has_value(); };
  }

  /// Throws an InputError, which begins with `role`, if no column matches.
  [[nodiscard]] std::size_t require(std::string_view name, std::string_view role) const;

  [[nodiscard]] const std::vector<std::string>& names() const { return source_.header(); }
  [[nodiscard]] std::string description() const { return source_.description(); }

 private:
  [[nodiscard]] std::optional<Match> find_by_place(std::string_view name) const;

  const Source& source_;
  std::multimap<std::string, std::size_t> by_folded_name_;
};

/// For each name of the formula, its column in the header, or nothing for a parameter.
/// `claimed` holds the names that the start, the bounds or the fixed values treat as parameters.
std::vector<std::optional<std::size_t>> bind_names(const Formula& formula, const Header& header,
                                                   const std::set<std::string>& claimed);

}  // namespace talweg
