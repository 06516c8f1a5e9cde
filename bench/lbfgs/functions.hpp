// Large problems that bring their own gradient. Each has the minimum 0.
#pragma once

#include <cstddef>

namespace bench {

/// The extended Rosenbrock function.
inline double rosenbrock(const double* x, double* gradient, std::size_t size) {
  double sum = 0;
  for (std::size_t i = 0; i < size; i += 2) {
    const double valley = x[i + 1] - x[i] * x[i];
    const double offset = 1 - x[i];
    sum += 100 * valley * valley + offset * offset;
    gradient[i] = -400 * x[i] * valley - 2 * offset;
    gradient[i + 1] = 200 * valley;
  }
  return sum;
}

/// Stiff springs between neighbours, and weak ones to 1. The condition number is 1,001.
inline double chain(const double* x, double* gradient, std::size_t size) {
  constexpr double kStiffness = 250;
  double sum = 0;
  double behind = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const double ahead = i + 1 < size ? x[i + 1] - x[i] : 0;
    const double offset = x[i] - 1;
    sum += offset * offset + kStiffness * ahead * ahead;
    gradient[i] = 2 * (offset + kStiffness * (behind - ahead));
    behind = ahead;
  }
  return sum;
}

}  // namespace bench
