#include "rows/median.hpp"

#include <algorithm>
#include <numeric>

namespace talweg {

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle
                                : std::midpoint(*middle, *std::max_element(values.begin(), middle));
}

double median_by_tallies(std::size_t count, const std::function<Tally(const Bins&)>& tally,
                         std::size_t skipped) {
  Bins bins{0, kInfinity, std::clamp<std::size_t>(count, 64, 2048)};
  // The places of the two middle sizes, which are the same if the count is odd, within the bins.
  std::size_t lower = (count + skipped - 1) / 2;
  const std::size_t gap = (count + skipped) / 2 - lower;
  for (std::size_t expected = count; bins.low < bins.high;) {
    const Tally found = tally(bins);
    const auto add = [](std::size_t sum, const Bin& bin) { return sum + bin.count; };
    if (std::accumulate(found.begin(), found.end(), std::size_t{0}, add) != expected) return kNaN;

    auto bin = found.begin();
    for (; lower >= bin->count; ++bin) lower -= bin->count;
    if (lower + gap == bin->count) {
      const auto next =
          std::find_if(bin + 1, found.end(), [](const Bin& b) { return b.count > 0; });
      return std::midpoint(bin->greatest, next->least);
    }
    bins.low = bin->least;
    bins.high = bin->greatest;
    expected = bin->count;
  }
  return bins.low;
}

}  // namespace talweg
