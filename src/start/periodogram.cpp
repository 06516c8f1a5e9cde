#include "start/periodogram.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <numeric>
#include <unsupported/Eigen/FFT>

namespace talweg {

FrequencyLimits frequency_limits(std::vector<double> times) {
  std::erase_if(times, [](double t) { return !std::isfinite(t); });
  std::sort(times.begin(), times.end());
  times.erase(std::unique(times.begin(), times.end()), times.end());
  if (times.size() < 3) return {};
  const double range = times.back() - times.front();
  std::adjacent_difference(times.begin(), times.end(), times.begin());
  const auto median = times.begin() + std::ssize(times) / 2;
  std::nth_element(times.begin() + 1, median, times.end());
  const double nyquist = std::max(1.0, range / *median / 2);
  constexpr double kSameGap = 0.01;  // Times that were rounded for a file differ by less.
  const auto even_gaps = std::count_if(times.begin() + 1, times.end(), [&](double gap) {
    return std::abs(gap - *median) <= kSameGap * *median;
  });
  const bool is_regular = even_gaps > std::ssize(times) / 4;
  return {nyquist, is_regular ? nyquist : kBeyondNyquist * nyquist};
}

std::vector<double> strongest_cycles(std::span<const double> times, std::span<const double> values,
                                     const FrequencyLimits& limits) {
  // The rows are dropped into the first quarter of a fine grid; the padding samples each peak of
  // the spectrum four times.
  constexpr std::size_t kPadding = 4;
  constexpr double kMostBins = 1 << 18;  // Four for each cycle that 100,000 rows can show.
  constexpr std::size_t kPeaks = 6;
  const auto [low, high] = std::minmax_element(times.begin(), times.end());
  const double range = *high - *low;
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  if (!(range > 0) || !std::isfinite(range + mean)) return {};

  // Many rows have enough frequencies below their Nyquist limit to fill the grid.
  constexpr double kMostCyclesBeyond = 1 << 13;
  const double most_cycles = std::max(limits.nyquist, std::min(limits.highest, kMostCyclesBeyond));
  const std::size_t bins =
      std::bit_ceil(static_cast<std::size_t>(std::clamp(4 * most_cycles, 64.0, kMostBins)));
  std::vector<double> grid(kPadding * bins);
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (std::isnan(times[i])) continue;
    grid[std::lround((times[i] - *low) / range * static_cast<double>(bins))] += values[i] - mean;
  }
  std::vector<std::complex<double>> spectrum;
  Eigen::FFT<double>().fwd(spectrum, grid);

  std::vector<std::pair<double, double>> peaks;
  for (std::size_t k = 1; k < grid.size() / 2; ++k) {
    const double cycles = static_cast<double>(k) / kPadding;
    const double power = std::norm(spectrum[k]);
    if (cycles <= most_cycles && power > std::norm(spectrum[k - 1]) &&
        power >= std::norm(spectrum[k + 1])) {
      peaks.emplace_back(-power, cycles);
    }
  }
  std::sort(peaks.begin(), peaks.end());
  // So many more frequencies have many more chance peaks, so one counts only if it beats all the
  // slow.
  const auto is_fast = [&](const auto& peak) { return peak.second > limits.nyquist; };
  const auto first_slow = std::find_if_not(peaks.begin(), peaks.end(), is_fast);
  const auto kept_end =
      std::min(first_slow, peaks.begin() + std::min<std::size_t>(kPeaks / 2, peaks.size()));
  peaks.erase(std::remove_if(kept_end, peaks.end(), is_fast), peaks.end());
  std::vector<double> strongest;
  for (std::size_t k = 0; k < std::min(kPeaks, peaks.size()); ++k)
    strongest.push_back(peaks[k].second);
  return strongest;
}

}  // namespace talweg
