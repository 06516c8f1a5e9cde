// The kind of RowSet that a model needs.
#pragma once

#include <memory>

#include "model/model.hpp"
#include "objective/box.hpp"
#include "rows/row_set.hpp"

namespace talweg {

/// A function's differences stay within `box`.
std::unique_ptr<RowSet> rows_for(const Model& model, const Box& box, Rows rows);

}  // namespace talweg
