// `2x` and `sin x` are errors, since `2e3` or `a b` could mean two things. Their message shows the
// formula as it was most likely meant.
#pragma once

#include "formula/lexer.hpp"

namespace talweg {

/// For a `token` of the formula that follows a value.
std::string describe_missing_operator(std::string_view formula, const Token& token);

}  // namespace talweg
