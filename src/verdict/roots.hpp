// A descent on the violation of the setting's constraints, which ends where they are all met, or
// else says which are in conflict. It solves equations, and backs the finding of `infeasible`.
#pragma once

#include "solve/descent.hpp"

namespace talweg {

Run descend_to_root(Objective& violation, const Vector& start, const Setting& setting,
                    const Plan& plan);

}  // namespace talweg
