// A search for the lowest of many minima, built on local descent.
#pragma once

#include "solve/solve.hpp"

namespace talweg {

Result search_globally(const ObjectiveFactory& make_objective, const Vector& start,
                       const Setting& setting, const Options& options);

}  // namespace talweg
