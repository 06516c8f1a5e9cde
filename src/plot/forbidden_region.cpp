#include "plot/forbidden_region.hpp"

#include <numeric>

#include "plot/canvas.hpp"

namespace talweg {
namespace {

constexpr std::size_t kColumns = 400;  // About one for each pixel.
constexpr std::size_t kSamplesInColumn = 60;

/// The stretches of y that are forbidden.
std::vector<Interval> forbidden_in_column(std::span<const double> y,
                                          const std::function<bool(double)>& is_allowed) {
  constexpr int kBisections = 6;
  const auto edge_between = [&](double allowed, double forbidden) {
    for (int k = 0; k < kBisections; ++k) {
      const double middle = std::midpoint(allowed, forbidden);
      (is_allowed(middle) ? allowed : forbidden) = middle;
    }
    return std::midpoint(allowed, forbidden);
  };
  std::vector<Interval> stretches;
  bool was_allowed = true;
  for (std::size_t j = 0; j < y.size(); ++j) {
    const bool allowed = is_allowed(y[j]);
    if (!allowed && was_allowed)
      stretches.push_back({j == 0 ? y[0] : edge_between(y[j - 1], y[j]), y.back()});
    if (allowed && !was_allowed) stretches.back().high = edge_between(y[j], y[j - 1]);
    was_allowed = allowed;
  }
  return stretches;
}

}  // namespace

// A band goes on from column to column for as long as the number of stretches stays the same.
std::vector<Series> shade_forbidden(const Panel& panel,
                                    const std::function<bool(double x, double y)>& is_allowed) {
  constexpr const char* kShade = "#e8dcdc";
  const std::vector<double> y = along(panel.y, kSamplesInColumn);
  std::vector<Series> bands;
  std::size_t open = 0;
  for (const double x : along(panel.x, kColumns)) {
    const std::vector<Interval> stretches =
        forbidden_in_column(y, [&](double height) { return is_allowed(x, height); });
    if (stretches.size() != open) {
      for (Series& band : std::span(bands).last(open)) {
        band.x.push_back(x);
        band.u.push_back(band.u.back());
        band.v.push_back(band.v.back());
      }
      open = stretches.size();
      bands.insert(bands.end(), open,
                   {.kind = Series::Kind::band, .label = "forbidden", .colour = kShade});
    }
    for (std::size_t k = 0; k < open; ++k) {
      Series& band = bands[bands.size() - open + k];
      band.x.push_back(x);
      band.u.push_back(stretches[k].low);
      band.v.push_back(stretches[k].high);
    }
  }
  for (Series& band : bands) band.y = band.u;
  return bands;
}

}  // namespace talweg
