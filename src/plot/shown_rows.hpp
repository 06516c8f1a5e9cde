// The rows that a fit's figure draws: all, if they are in memory, and otherwise a sample.
#pragma once

#include "fit/groups.hpp"

namespace talweg {

inline constexpr std::size_t kMostPanels = 36;

/// Those of one response in one group.
struct ShownRows {
  const FitResult* fit;
  std::size_t response;
  std::vector<double> observed;
  std::vector<double> fitted;  ///< Empty if the fit failed, or if the response has no mean.
  std::vector<double> sigma;   ///< Empty unless it is known.
  std::map<std::string, std::vector<double>> predictors;  ///< The model's, if they are few.
};

/// Of as many groups as there are panels for, one group after another. Lines that use no column are
/// left out.
std::vector<ShownRows> rows_to_show(const Model& model, const FitResult& result,
                                    const std::vector<Group>& groups);

}  // namespace talweg
