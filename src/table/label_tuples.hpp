// The combinations of labels that several columns have on a row.
#pragma once

#include "table/table.hpp"

namespace talweg {

/// A code for each of some columns.
using LabelTuple = std::vector<std::size_t>;

/// Those on the rows of all ranks, in order of first appearance. A row with a gap has none.
std::vector<LabelTuple> distinct_tuples(const Table& table, std::span<const std::size_t> columns);

/// Appends a column of labels that has one for each of `tuples`, which are the distinct ones.
/// Returns its place.
std::size_t add_tuple_column(Table& table, std::span<const std::size_t> columns,
                             std::span<const LabelTuple> tuples);

std::vector<std::string> labels_of(const Table& table, std::span<const std::size_t> columns,
                                   const LabelTuple& tuple);

}  // namespace talweg
