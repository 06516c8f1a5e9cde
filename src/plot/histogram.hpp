#pragma once

#include <span>

#include "talweg/figure.hpp"

namespace talweg {

/// The outline of a histogram whose area is 1, as a band. Each bin of whole numbers holds equally
/// many of them.
Series histogram_of(std::span<const double> values);

}  // namespace talweg
