// The named shapes that a formula can call, such as gaussian and hill.
#pragma once

#include <span>
#include <string_view>

#include "talweg/base.hpp"

namespace talweg {

struct NamedShape {
  std::string_view kind;  ///< Such as "Peaks".
  std::string_view meaning;
  std::string_view definition;  ///< In the language of formulas.
};

/// Those of one kind are together.
TALWEG_API std::span<const NamedShape> named_shapes();

}  // namespace talweg
