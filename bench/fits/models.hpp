// The models of the C++ peers, with analytic derivatives.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <string>

// glibc has vector versions of these, but declares them only under -ffast-math.
#if defined(__GLIBC__) && defined(__x86_64__) && !defined(__clang__)
extern "C" [[gnu::simd("notinbranch")]] double exp(double) noexcept;
extern "C" [[gnu::simd("notinbranch")]] double sin(double) noexcept;
#endif

namespace bench {

/// A model's value at one x, and its derivative by each parameter.
template <int kCount>
struct Tangent {
  double value;
  std::array<double, kCount> slopes;
};

struct Decay {
  static constexpr int kParameters = 3;
  static Tangent<3> at(double x, const std::array<double, 3>& parameters) {
    const auto [a, b, c] = parameters;
    const double fall = std::exp(-b * x);
    return {a * fall + c, {fall, -a * x * fall, 1}};
  }
};

struct Logistic {
  static constexpr int kParameters = 4;
  static Tangent<4> at(double x, const std::array<double, 4>& parameters) {
    const auto [a, b, c, d] = parameters;
    const double share = 1 / (1 + std::exp(-c * (x - d)));
    const double steepness = (b - a) * share * (1 - share);
    return {a + (b - a) * share, {1 - share, share, steepness * (x - d), -steepness * c}};
  }
};

struct Rational {
  static constexpr int kParameters = 4;
  static Tangent<4> at(double x, const std::array<double, 4>& parameters) {
    const auto [a, b, c, d] = parameters;
    const double inverse = 1 / (1 + x * (c + d * x));
    const double value = (a + b * x) * inverse;
    const double by_c = -value * x * inverse;
    return {value, {inverse, x * inverse, by_c, by_c * x}};
  }
};

struct DampedSine {
  static constexpr int kParameters = 4;
  static Tangent<4> at(double x, const std::array<double, 4>& parameters) {
    const auto [a, b, c, d] = parameters;
    const double fall = std::exp(-b * x);
    const double wave = fall * std::sin(c * x + d);
    // Not std::cos, which GCC would merge with the sine into a sincos that it cannot vectorise.
    const double by_d = a * fall * std::sin(c * x + d + std::numbers::pi / 2);
    return {a * wave, {wave, -a * x * wave, x * by_d, by_d}};
  }
};

struct Peak {
  static constexpr int kParameters = 3;
  static Tangent<3> at(double x, const std::array<double, 3>& parameters) {
    const auto [height, center, width] = parameters;
    const double z = (x - center) * (1 / width);
    const double bell = std::exp(-z * z / 2);
    const double by_center = height / width * z * bell;
    return {height * bell, {bell, by_center, z * by_center}};
  }
};

/// Calls `use` with the model that shapes.py calls `name`.
template <class Use>
auto with_shape(const std::string& name, const Use& use) {
  if (name == "Decay") return use(Decay());
  if (name == "Logistic curve") return use(Logistic());
  if (name == "Rational") return use(Rational());
  if (name == "Damped sine") return use(DampedSine());
  throw std::invalid_argument("no shape " + name);
}

}  // namespace bench
