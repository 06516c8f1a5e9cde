#pragma once

#include <functional>

#include "talweg/figure.hpp"

namespace talweg {

/// Level lines of f over the panel's axes, at levels that divide its area about evenly.
Series contours(const Panel& panel, const std::function<double(double x, double y)>& f);

}  // namespace talweg
