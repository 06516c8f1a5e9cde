// The cases of the verdict that need no decomposition and no probe.
#pragma once

#include <optional>

#include "solve/terrain.hpp"

namespace talweg {

/// A firm direction is pinned down if Newton's step along it is under this share of its reach.
inline constexpr double kPinnedDown = 1e-4;

/// At a pole, the last bit of x is still worth a fair share of the whole descent.
bool is_at_pole(const Terrain& terrain, const Point& point);

/// The remaining decrease, where bounds alone show that the full verdict would find a stationary
/// point with every direction firm and pinned down, and so would probe nothing. Most costly fits
/// end so.
std::optional<double> evident_minimum(const Terrain& terrain, const Point& point);

}  // namespace talweg
