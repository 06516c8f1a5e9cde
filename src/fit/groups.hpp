// The results of fits to groups of rows, each apart or all together.
#pragma once

#include <functional>
#include <memory>

#include "fit/model_programs.hpp"

namespace talweg {

struct Group {
  std::string label;
  std::unique_ptr<RowSet> rows;
};

/// Adds to the result of one group, given its rows. Several threads may call it together.
using CompleteGroup = std::function<void(FitResult&, const RowSet&)>;

/// Without FitOptions::by there is one group, and the result is its own.
FitResult fit_groups(const Problem& problem, const ModelPrograms& programs,
                     const std::vector<Group>& groups, const CompleteGroup& complete);

/// Each group's result with its rows. An interrupted fit leaves some groups out.
std::vector<std::pair<const FitResult*, const RowSet*>> results_with_rows(
    const FitResult& result, const std::vector<Group>& groups);

}  // namespace talweg
