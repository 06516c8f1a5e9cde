// A fitted model's formula, read again without its data.
#pragma once

#include "formula/parser.hpp"
#include "model/model.hpp"
#include "talweg/model.hpp"

namespace talweg {

/// The model's parameters are the saved names, fixed ones too. Its `columns` are all the formula's
/// other names, and the columns after those are the text comparisons.
struct RebuiltModel {
  Model model;
  std::vector<TextComparison> comparisons;
};

/// Throws InputError.
RebuiltModel rebuild(const FittedModel& saved);

}  // namespace talweg
