// Makes a formula's names the columns and the parameters of a model.
#pragma once

#include "fit/column_requests.hpp"
#include "fit/indexed_names.hpp"
#include "model/model.hpp"
#include "talweg/fit.hpp"

namespace talweg {

/// `parsed` is the model's formula, whose graph becomes the model's. Returns the parameters that
/// are indexed by columns. Throws InputError.
IndexedNames bind_formula(Formula parsed, const FitOptions& options, ColumnRequests& requests,
                          Model& model);

}  // namespace talweg
