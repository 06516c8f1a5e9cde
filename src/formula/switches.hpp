// Finds where the rates of differential equations jump or have a kink.
#pragma once

#include "formula/ode_system.hpp"

namespace talweg {

/// Fills in the switches, and has the rates read their modes. Returns false if a rate asks whether
/// two things are equal, which along a trajectory they are only for an instant.
bool separate_switches(OdeSystem& system);

}  // namespace talweg
