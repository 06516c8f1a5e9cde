#include "start/periodogram.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <numeric>
#include <unsupported/Eigen/FFT>

namespace talweg {

double nyquist_cycles(std::vector<double> times) {
  std::erase_if(times, [](double t) { return !std::isfinite(t); });
  std::sort(times.begin(), times.end());
  times.erase(std::unique(times.begin(), times.end()), times.end());
  if (times.size() < 3) return 1;
  const double range = times.back() - times.front();
  std::adjacent_difference(times.begin(), times.end(), times.begin());
  const auto median = times.begin() + std::ssize(times) / 2;
  std::nth_element(times.begin() + 1, median, times.end());
  return range / *median / 2;
}

std::vector<double> strongest_cycles(std::span<const double> times, std::span<const double> values,
                                     double most_cycles) {
  // The rows are dropped into the first quarter of a fine grid; the padding samples each peak of
  // the spectrum four times.
  constexpr std::size_t kPadding = 4;
  constexpr double kMostBins = 1 << 16;
  constexpr std::size_t kPeaks = 6;
  const auto [low, high] = std::minmax_element(times.begin(), times.end());
  const double range = *high - *low;
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  if (!(range > 0) || !std::isfinite(range + mean)) return {};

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
  std::vector<double> strongest;
  for (std::size_t k = 0; k < std::min(kPeaks, peaks.size()); ++k)
    strongest.push_back(peaks[k].second);
  return strongest;
}

}  // namespace talweg
