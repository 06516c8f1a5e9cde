#include "plot/histogram.hpp"

#include <algorithm>
#include <cmath>

namespace talweg {

Series histogram_of(std::span<const double> values) {
  constexpr double kMostBins = 120;
  Series outline{.kind = Series::Kind::band, .label = "data", .colour = "#d0d0d0"};
  if (values.empty()) return outline;
  const auto count = static_cast<double>(values.size());
  auto [low, high] = std::ranges::minmax(values);
  // The square-root rule gives more bins than most, which a narrow peak needs.
  double width = (high - low) / std::min(std::ceil(std::sqrt(count)), kMostBins);
  if (!(width > 0) || std::ranges::all_of(values, [](double v) { return v == std::round(v); })) {
    width = std::max(1.0, std::round(width));
    low -= 0.5;
  }
  if (!std::isfinite(width) || !((high - low) / width < 2 * kMostBins)) return outline;
  std::vector<double> heights(
      std::max<std::size_t>(1, static_cast<std::size_t>(std::ceil((high - low) / width - 1e-9))));
  for (const double value : values)
    heights[std::min(static_cast<std::size_t>((value - low) / width), heights.size() - 1)] +=
        1 / (count * width);
  for (std::size_t bin = 0; bin < heights.size(); ++bin) {
    const double left = low + static_cast<double>(bin) * width;
    outline.x.insert(outline.x.end(), {left, left + width});
    outline.v.insert(outline.v.end(), 2, heights[bin]);
  }
  outline.y = outline.v;
  outline.u.assign(outline.x.size(), 0);
  return outline;
}

}  // namespace talweg
