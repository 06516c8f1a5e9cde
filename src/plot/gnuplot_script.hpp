#pragma once

#include <string>

#include "talweg/figure.hpp"

namespace talweg {

enum class PlotFormat { png, svg, pdf, gif, text };

/// A script that writes the picture to standard output. It names no file, and users' text appears
/// in it only inside strings that gnuplot does not expand.
std::string gnuplot_script(const Figure& figure, PlotFormat format);

}  // namespace talweg
