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

/// How far apart the points of the table are.
enum class Spacing {
  narrow,  ///< It shows rounding and random noise.
  wide,    ///< It also shows noise that is smooth in patches, as when a solver chooses its steps.
};

/// A bound on the noise of one value near x, which is `assumed` unless the function shows more.
double measure_noise(const ArrayFunction& f, const Vector& x, const Vector& sizes, const Box& box,
                     Spacing spacing, double assumed);

/// A solver that chooses its own steps leaves jumps, too sparse for a table to meet, and a descent
/// stalls against one. This gives its size, or 0 if there is none beside x. One that is large
/// beside the `level` of the values is part of the function, and no noise.
double measure_jump(const ArrayFunction& f, const Vector& x, const Vector& sizes, const Box& box,
                    double level);

}  // namespace talweg
