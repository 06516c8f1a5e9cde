// Marching squares.
#include "plot/contours.hpp"

#include <algorithm>
#include <array>

#include "plot/canvas.hpp"
#include "support/linear_algebra.hpp"

namespace talweg {
namespace {

/// Quantiles at squared fractions, which makes the rings of a round bowl evenly spaced.
std::vector<double> choose_levels(const Matrix& heights) {
  constexpr int kLevels = 12;
  std::vector<double> sorted(heights.data(), heights.data() + heights.size());
  std::erase_if(sorted, [](double height) { return !std::isfinite(height); });
  std::sort(sorted.begin(), sorted.end());
  std::vector<double> levels;
  for (int k = 1; k <= kLevels && !sorted.empty(); ++k) {
    const double fraction = std::pow(k / (kLevels + 0.3), 2);
    levels.push_back(
        sorted[static_cast<std::size_t>(fraction * static_cast<double>(sorted.size()))]);
  }
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  return levels;
}

struct Corner {
  double x;
  double y;
  double height;
};

void add_crossings(const std::array<Corner, 4>& corners, double level, Series& lines) {
  int crossings = 0;
  for (std::size_t k = 0; k < corners.size(); ++k) {
    const Corner& from = corners[k];
    const Corner& to = corners[(k + 1) % corners.size()];
    if ((from.height > level) == (to.height > level)) continue;
    const double t = (level - from.height) / (to.height - from.height);
    lines.x.push_back(std::lerp(from.x, to.x, t));
    lines.y.push_back(std::lerp(from.y, to.y, t));
    if (++crossings % 2 == 1) continue;
    lines.x.push_back(kNaN);
    lines.y.push_back(kNaN);
  }
}

constexpr Index kGridSide = 161;

Series level_lines(const Panel& panel, const Matrix& heights, std::span<const double> levels) {
  const std::vector<double> x = along(panel.x, kGridSide);
  const std::vector<double> y = along(panel.y, kGridSide);
  const auto corner = [&](Index i, Index j) { return Corner{x[i], y[j], heights(i, j)}; };
  Series lines{.kind = Series::Kind::guide, .colour = kGuideColour};
  for (Index i = 0; i + 1 < kGridSide; ++i) {
    for (Index j = 0; j + 1 < kGridSide; ++j) {
      if (!heights.block<2, 2>(i, j).allFinite()) continue;
      for (const double level : levels)
        add_crossings({corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)},
                      level, lines);
    }
  }
  return lines;
}

}  // namespace

Series contours(const Panel& panel, const std::function<double(double x, double y)>& f) {
  const std::vector<double> x = along(panel.x, kGridSide);
  const std::vector<double> y = along(panel.y, kGridSide);
  const Matrix heights =
      Matrix::NullaryExpr(kGridSide, kGridSide, [&](Index i, Index j) { return f(x[i], y[j]); });
  return level_lines(panel, heights, choose_levels(heights));
}

Series contour_at(const Panel& panel, double level, const OfManyPoints& f) {
  const Matrix x = to_vector(along(panel.x, kGridSide)).replicate(1, kGridSide);
  const Matrix y = to_vector(along(panel.y, kGridSide)).transpose().replicate(kGridSide, 1);
  const Vector heights = to_vector(f(as_span(Vector(x.reshaped())), as_span(Vector(y.reshaped()))));
  return level_lines(panel, heights.reshaped(kGridSide, kGridSide), {&level, 1});
}

}  // namespace talweg
