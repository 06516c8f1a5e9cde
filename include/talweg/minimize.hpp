#pragma once

#include <string_view>

#include "talweg/base.hpp"
#include "talweg/options.hpp"
#include "talweg/result.hpp"

namespace talweg {

/// Minimises a formula over all its names. A name missing from `start` gets a seeded guess.
TALWEG_API Result minimize(std::string_view formula, const Values& start = {},
                           const Options& options = {});

}  // namespace talweg
