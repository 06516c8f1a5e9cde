// Which elements the indexed parameters have, and which of them each row uses.
#pragma once

#include "fit/dataset.hpp"
#include "model/indexing.hpp"

namespace talweg {

/// Returns the names of all the parameters, with the elements of each indexed one in its place. It
/// fills in the places and the parts of `indexing` for its pooled model, and adds their columns to
/// the table. Throws InputError.
std::vector<std::string> list_elements(Dataset& data, Indexing& indexing);

/// For each of the tuples that the rows have in these columns.
std::vector<RowLabels> distinct_labels(const Dataset& data, std::span<const std::string> columns);

/// In the model of each group, an element whose label the group lacks becomes NaN.
void forget_absent_elements(FitResult& result, const Dataset& data);

}  // namespace talweg
