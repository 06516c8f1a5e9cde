#pragma once

#include <span>
#include <vector>

namespace talweg {

/// The most cycles over the range of `times` that their spacing can show.
double nyquist_cycles(std::vector<double> times);

/// The strongest frequencies in `values`, as cycles over the range of `times`, strongest first.
/// The times need be neither sorted nor evenly spaced.
std::vector<double> strongest_cycles(std::span<const double> times, std::span<const double> values,
                                     double most_cycles);

}  // namespace talweg
