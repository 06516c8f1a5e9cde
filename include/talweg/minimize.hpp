#pragma once

#include <string_view>

#include "talweg/base.hpp"
#include "talweg/options.hpp"
#include "talweg/result.hpp"

namespace talweg {

/// Minimises a formula over all its names. A name missing from `start` gets a seeded guess.
TALWEG_API Result minimize(std::string_view formula, const Values& start = {},
                           const Options& options = {});

/// The picture of a result, from the formula and options that gave it. It does not solve again.
TALWEG_API Figure figure_of(const Result& result, std::string_view formula,
                            const Options& options = {});

}  // namespace talweg
