#pragma once

#include <string_view>

#include "talweg/base.hpp"
#include "talweg/options.hpp"
#include "talweg/result.hpp"

namespace talweg {

/// Minimises a formula over all its names. A name missing from `start` gets a seeded guess.
TALWEG_API Result minimize(std::string_view formula, const Values& start = {},
                           const Options& options = {});

/// The same for the highest point. Every value in the result has the formula's own sign.
TALWEG_API Result maximize(std::string_view formula, const Values& start = {},
                           const Options& options = {});

/// Solves equations such as "x^2 + y^2 = 25; x - y = 1". Away from a root, the status is
/// `infeasible`.
TALWEG_API Result solve(std::string_view equations, const Values& start = {},
                        const Options& options = {});

/// The picture of a result, from the formula and options that gave it. It does not solve again.
TALWEG_API Figure figure_of(const Result& result, std::string_view formula,
                            const Options& options = {});

}  // namespace talweg
