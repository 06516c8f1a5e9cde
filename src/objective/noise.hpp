// The noise of a function that cannot be seen into, from a table of differences along a line
// (Moré and Wild, "Estimating computational noise", 2011).
#pragma once

#include <functional>

#include "objective/box.hpp"

namespace talweg {

using ArrayFunction = std::function<Eigen::ArrayXd(const Vector& x)>;

inline double root_mean_square(const Eigen::ArrayXd& values) {
  return length_of(values.matrix()) / std::sqrt(static_cast<double>(values.size()));
}

/// How far apart the points of the table are, as a share of each variable's size.
struct Spacing {
  /// It shows rounding and random noise.
  static constexpr double kNarrow = 1e-8;
  /// It also shows noise that is smooth in patches, as when a solver chooses its own steps.
  static constexpr double kWide = 1e-5;
};

/// A bound on the noise of one value near x, which is `assumed` unless the function shows more.
double measure_noise(const ArrayFunction& f, const Vector& x, const Vector& sizes, const Box& box,
                     double spacing, double assumed);

}  // namespace talweg
