#pragma once

#include "fit/problem.hpp"

namespace talweg {

struct Group {
  std::string label;
  RowSubset subset;

  [[nodiscard]] const Rows& rows() const { return subset.rows(); }
};

/// In order of first appearance.
std::vector<Group> split_into_groups(const Dataset& data);

/// Fits each group of the data: on its own, or together if parameters are shared.
FitResult fit_groups(const Problem& problem, const Dataset& data);

}  // namespace talweg
