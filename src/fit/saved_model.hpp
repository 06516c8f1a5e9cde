// A fitted model's formula, read again without its data.
#pragma once

#include "fit/indexed_names.hpp"
#include "model/model.hpp"
#include "talweg/model.hpp"

namespace talweg {

/// The model's parameters are the saved names, fixed ones too. Its `columns` are all the formula's
/// other names, and the columns after those are the text comparisons. One with indexed parameters
/// is the pooled model.
struct RebuiltModel {
  Model model;
  std::vector<TextComparison> comparisons;
  IndexedNames indexed;
};

/// For each parameter of a pooled model, its place among the saved names, if it has one.
using ElementPlaces = std::vector<std::optional<std::size_t>>;

/// On a row with these labels. `saved` is an index of the saved names.
ElementPlaces places_for(const RebuiltModel& rebuilt, const NameIndex& saved,
                         const RowLabels& labels);

/// The pooled model's curve, with NaN for a parameter that has no place.
Curve curve_at(const Curve& whole, const ElementPlaces& places);

/// Throws InputError.
RebuiltModel rebuild(const FittedModel& saved);

}  // namespace talweg
