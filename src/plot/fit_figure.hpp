#pragma once

#include "fit/dataset.hpp"
#include "fit/groups.hpp"
#include "talweg/figure.hpp"

namespace talweg {

/// The data, the fitted curve with its band, and the residuals; with groups, one panel for each.
/// A run that kept its history adds the cost panel.
Figure fit_figure(const FitResult& result, const Dataset& data, const std::vector<Group>& groups,
                  const Options& options);

}  // namespace talweg
