#pragma once

#include <functional>

#include "rows/scans.hpp"

namespace talweg {

/// The median size of a standard normal deviate.
inline constexpr double kMedianOfNormal = 0.6744897501960817;

/// Of at least one value.
double median_of(std::vector<double> values);

/// The exact median of `count` sizes, of which `tally` tells how many fall in given bins. Each pass
/// narrows the range, so a handful suffice and no size is stored. NaN if some size is. The
/// `skipped` smallest, which must be fewer than all, do not count.
double median_by_tallies(std::size_t count, const std::function<Tally(const Bins&)>& tally,
                         std::size_t skipped = 0);

}  // namespace talweg
