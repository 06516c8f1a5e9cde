// Any word can be a variable, so a product without its '*' or a function without its brackets would
// silently become one.
#pragma once

#include "formula/parser.hpp"

namespace talweg {

/// Throws an InputError that gives both readings, if a name looks like `xy`, `sinx` or `Pi`. Names
/// that are declared, in backticks or alone in brackets pass. `columns` are those of a fit's data.
void refuse_slips(const Formula& formula, const IsDeclared& is_declared,
                  std::span<const std::string> columns = {});

}  // namespace talweg
