#pragma once

#include <memory>

#include "fit/problem.hpp"

namespace talweg {

struct Group {
  std::string label;
  std::unique_ptr<RowSet> rows;
};

/// Fits each group: on its own, or together if parameters are shared.
FitResult fit_groups(const Problem& problem, const std::vector<Group>& groups);

}  // namespace talweg
