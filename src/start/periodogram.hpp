// Frequencies in unevenly spaced rows. All are in cycles over the range of the times.
#pragma once

#include <span>
#include <vector>

namespace talweg {

struct FrequencyLimits {
  double nyquist = 1;  ///< At two rows a cycle, for the median gap.
  /// Even gaps cannot tell a faster wave from its slower alias, but irregular ones can.
  double highest = 1;
};

/// How many times the Nyquist frequency is looked at where the gaps are irregular.
inline constexpr double kBeyondNyquist = 32;

FrequencyLimits frequency_limits(std::vector<double> times);

/// The few highest peaks of the periodogram, strongest first.
std::vector<double> strongest_cycles(std::span<const double> times, std::span<const double> values,
                                     const FrequencyLimits& limits);

}  // namespace talweg
