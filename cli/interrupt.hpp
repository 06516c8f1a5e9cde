#pragma once

#include <functional>

#include "talweg/options.hpp"

namespace talweg::cli {

/// A callback that stops the run at Ctrl-C, so that the best point so far is printed. Before the
/// first step there is no such point, and Ctrl-C ends the program as usual; so does a second one.
std::function<bool(const Progress&)> stop_on_interrupt();

}  // namespace talweg::cli
