#include "solve/evident.hpp"

#include <algorithm>

#include "support/triangle.hpp"

namespace talweg {

bool is_at_pole(const Terrain& terrain, const Point& point) {
  const double drop = terrain.drop_to(point);
  for (Index i = 0; drop > 0 && i < point.x.size(); ++i) {
    const double size = std::abs(point.x(i));
    const double travel = terrain.travel()(i);
    const double last_bit = std::max(kEpsilon * size, std::min(size, kEpsilon * travel));
    if (travel > 1e-6 * size && std::abs(point.gradient(i)) * last_bit > 1e-4 * drop &&
        !terrain.box().blocks(point.x, i, -point.gradient(i)))
      return true;
  }
  return false;
}

std::optional<double> evident_minimum(const Terrain& terrain, const Point& point) {
  if (terrain.box().bounded() || !is_triangle(point.factor) || !terrain.rules_out_saddle(point))
    return std::nullopt;
  const Vector scale = column_norms(point.factor);
  if (!(scale.minCoeff() > 1e-300 && scaled_determinant(point.factor, scale) > 1e-12))
    return std::nullopt;
  Vector step;
  back_substitute(point.factor, point.gradient, step);
  const double decrement = -point.gradient.dot(step) / 2;
  const double least_reach = scale.cwiseProduct(terrain.lengths(point.x)).minCoeff();
  const bool evident = decrement <= terrain.objective().negligible_decrease(point) &&
                       length_of(scale.cwiseProduct(step)) <= kPinnedDown * least_reach;
  return evident ? std::optional(decrement) : std::nullopt;
}

}  // namespace talweg
