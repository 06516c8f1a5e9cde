// Residuals and Jacobians of a model from models.hpp, in loops that the compiler vectorises.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "fits/models.hpp"

namespace bench {

struct Rows {
  const double* x;
  const double* y;
  std::size_t count;

  /// Up to `most` rows from `first` on.
  Rows part(std::size_t first, std::size_t most) const {
    return {x + first, y + first, std::min(most, count - first)};
  }
};

/// A model at given parameters. Its residuals are the model less y.
template <class Model>
class Curve {
 public:
  static constexpr int kParameters = Model::kParameters;

  explicit Curve(const double* parameters) {
    std::copy_n(parameters, kParameters, parameters_.begin());
  }

  void residuals(Rows rows, double* __restrict out) const {
    for (std::size_t i = 0; i < rows.count; ++i) {
      out[i] = Model::at(rows.x[i], parameters_).value - rows.y[i];
    }
  }

  /// The steps are the distances in `out` between rows and between parameters.
  template <std::size_t kRowStep, std::size_t kParameterStep>
  void jacobian(Rows rows, double* __restrict out) const {
    for (std::size_t i = 0; i < rows.count; ++i) {
      store<kParameterStep>(Model::at(rows.x[i], parameters_), out + i * kRowStep);
    }
  }

  template <std::size_t kRowStep, std::size_t kParameterStep>
  void residuals_and_jacobian(Rows rows, double* __restrict out, double* __restrict slopes) const {
    for (std::size_t i = 0; i < rows.count; ++i) {
      const auto tangent = Model::at(rows.x[i], parameters_);
      out[i] = tangent.value - rows.y[i];
      store<kParameterStep>(tangent, slopes + i * kRowStep);
    }
  }

 private:
  template <std::size_t kStep>
  static void store(const Tangent<kParameters>& tangent, double* out) {
    for (int j = 0; j < kParameters; ++j) out[j * kStep] = tangent.slopes[j];
  }

  std::array<double, kParameters> parameters_;
};

}  // namespace bench
