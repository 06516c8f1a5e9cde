#pragma once

#include <functional>
#include <span>

#include "talweg/figure.hpp"

namespace talweg {

/// Level lines of f over the panel's axes, at levels that divide its area about evenly.
Series contours(const Panel& panel, const std::function<double(double x, double y)>& f);

using OfManyPoints =
    std::function<std::vector<double>(std::span<const double> x, std::span<const double> y)>;

/// The line on which f has that level.
Series contour_at(const Panel& panel, double level, const OfManyPoints& f);

}  // namespace talweg
