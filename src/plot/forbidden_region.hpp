// What constraints add to a panel.
#pragma once

#include <functional>

#include "talweg/figure.hpp"

namespace talweg {

/// Bands that cover the points of the panel that are not allowed.
std::vector<Series> shade_forbidden(const Panel& panel,
                                    const std::function<bool(double x, double y)>& is_allowed);

}  // namespace talweg
