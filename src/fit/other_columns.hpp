// The model `y ~ .`: an intercept, and a coefficient for each other column of numbers.
#pragma once

#include "fit/column_requests.hpp"
#include "fit/dataset.hpp"

namespace talweg {

/// All but those of the first `taken_count` requests.
void request_other_columns(ColumnRequests& requests, std::size_t taken_count);

/// From the table's columns from `first_other` on. Those that hold no numbers are removed.
void build_linear_model(Dataset& data, std::size_t first_other, Family family,
                        const Header& header);

}  // namespace talweg
