// The names that a formula can call without defining them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formula/distribution.hpp"

namespace talweg {

std::optional<Op> operation_named(std::string_view name);

/// The text that defines a named shape, or a function such as `sec`.
std::optional<std::string_view> definition_named(std::string_view name);

struct FamilyName {
  Family family;
  std::string_view name;
  std::size_t arity;
  std::string_view arguments;  ///< For messages.
};

std::optional<FamilyName> family_named(std::string_view name);
std::string_view name_of(Family family);

/// Whether it is `re`, `im`, `arg` or `conj`.
bool is_complex_function(std::string_view name);

bool is_built_in(std::string_view name);

/// The function that a user most likely meant by an unknown name, of ours and of `own`.
std::optional<std::string> suggested_function(std::string_view name, std::vector<std::string> own);

}  // namespace talweg
