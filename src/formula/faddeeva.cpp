#include "formula/faddeeva.hpp"

#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>

#include "talweg/detail/special_functions.hpp"

namespace talweg::detail {
namespace {

/// Each use of the differential equation loses up to two digits, so higher orders are integrated.
constexpr int kHighestOrderByRecurrence = 2;

/// The derivative of exp(-z^2) of this order, times `factor`.
template <class T>
std::complex<T> gaussian_derivative(int order, std::complex<T> z, std::complex<T> factor) {
  const T size = std::exp((z.imag() - z.real()) * (z.imag() + z.real()));
  if (size == 0) return 0;
  const T angle = -2 * z.real() * z.imag();
  std::complex<T> previous = 0;
  std::complex<T> current = factor * std::complex<T>(std::cos(angle), std::sin(angle));
  for (int n = 0; n < order; ++n) {
    const std::complex<T> next = T{-2} * (z * current + static_cast<T>(n) * previous);
    previous = current;
    current = next;
  }
  // A part that is zero stays so when the size overflows.
  const auto scaled = [size](T part) { return part == 0 ? part : size * part; };
  return {scaled(current.real()), scaled(current.imag())};
}

template <class T>
std::complex<T> faddeeva_by_trapezoids(std::complex<T> z) {
  // The errors of the step and of the last node are both below 1e-21.
  constexpr T kStep = 0.4375;
  constexpr int kNodes = 17;
  constexpr T kPi = std::numbers::pi_v<T>;
  static const auto kWeights = [] {  // At the multiples of half a step.
    std::array<T, 2 * kNodes> weights{T{0.5}};
    for (int k = 1; k < 2 * kNodes; ++k) weights[k] = std::exp(-k * k * kStep * kStep / 4);
    return weights;
  }();

  const int half_steps = static_cast<int>(std::round(2 * z.real() / kStep));
  const std::complex<T> square = z * z;
  std::complex<T> sum = 0;
  for (int k = half_steps % 2 == 0 ? 1 : 0; k < 2 * kNodes; k += 2) {
    const std::complex<T> gap = square - k * k * kStep * kStep / 4;
    sum += std::conj(gap) * (kWeights[k] / std::norm(gap));
  }
  const std::complex<T> rule = std::complex<T>(0, 2 * kStep / kPi) * z * sum;
  if (z.imag() >= kPi / kStep) return rule;

  const T offset = z.real() - half_steps * kStep / 2;
  const std::complex<T> turn = std::exp(2 * kPi / kStep * std::complex<T>(z.imag(), -offset));
  return rule + gaussian_derivative(0, z, T{2} / (T{1} + turn));
}

template <class T>
std::complex<T> faddeeva_near(int order, std::complex<T> z) {
  const std::complex<T> w = faddeeva_by_trapezoids(z);
  if (order == 0) return w;
  const std::complex<T> slope =
      std::complex<T>(0, 2 * std::numbers::inv_sqrtpi_v<T>) - T{2} * z * w;
  return order == 1 ? slope : T{-2} * (w + z * slope);
}

/// The asymptotic series, differentiated term by term.
template <class T>
std::complex<T> faddeeva_far(int order, std::complex<T> z) {
  // The real part of a term is up to its power of z times larger, relative to that of the sum.
  constexpr T kNegligible = std::numeric_limits<T>::epsilon() / 64;
  const std::complex<T> inverse = T{1} / z;
  const std::complex<T> inverse_square = inverse * inverse;
  std::complex<T> sum = 0;
  std::complex<T> term = 1;
  for (int k = 0; std::norm(term) > kNegligible * kNegligible; ++k) {
    sum += term;
    const T power = 2 * k + order + 1;
    term *= inverse_square * (power * (power + 1) / (4 * (k + 1)));
  }
  sum *= std::complex<T>(0, std::numbers::inv_sqrtpi_v<T>) * inverse;
  for (int n = 1; n <= order; ++n) sum *= static_cast<T>(-n) * inverse;
  if (z.imag() > kFaddeevaAxisWidth) return sum;
  return sum + gaussian_derivative<T>(order, z, z.imag() < -kFaddeevaAxisWidth ? 2 : 1);
}

/// (i/pi) (-1)^n n! times the integral of exp(-t^2)/(z - t)^(n + 1), by the trapezoidal rule along
/// a line below the real axis, which keeps clear of the pole.
std::complex<long double> faddeeva_by_contour(int order, std::complex<long double> z) {
  using Complex = std::complex<long double>;
  if (z.imag() < 0) {  // w(z) = 2 exp(-z^2) - w(-z)
    const Complex mirrored = faddeeva_by_contour(order, -z);
    return gaussian_derivative<long double>(order, z, 2) + (order % 2 == 0 ? -mirrored : mirrored);
  }
  // The sum cancels by exp(kDepth^2), which long double has to spare. The errors of the step and of
  // the last node are below the rounding of a double up to kHighestOrder.
  constexpr long double kDepth = 2;
  constexpr long double kStep = 0.125;
  constexpr int kLastNode = 64;
  Complex sum = 0;
  for (int k = -kLastNode; k <= kLastNode; ++k) {
    const Complex t(k * kStep, -kDepth);
    const Complex inverse = 1.0L / (z - t);
    Complex term = std::exp(-t * t) * inverse;
    for (int n = 1; n <= order; ++n) term *= static_cast<long double>(-n) * inverse;
    sum += term;
  }
  return Complex(0, kStep * std::numbers::inv_pi_v<long double>) * sum;
}

template <class T>
std::complex<T> faddeeva_derivative(T order, T x, T y) {
  constexpr T kUndefined = std::numeric_limits<T>::quiet_NaN();
  if (!is_valid_order(order) || std::isnan(x) || std::isnan(y)) return {kUndefined, kUndefined};
  const int n = static_cast<int>(order);
  if (y == -std::numeric_limits<T>::infinity()) {  // There is a limit only along the axis.
    if (x != 0) return {kUndefined, kUndefined};
    return faddeeva_derivative<T>(order, 0, -std::numeric_limits<T>::max_exponent);
  }
  if (std::isinf(x) || std::isinf(y)) return 0;
  if (n > kHighestOrderByRecurrence) return std::complex<T>(faddeeva_by_contour(n, {x, y}));
  const std::complex<T> z(x, y);
  return std::norm(z) < kFaddeevaFar * kFaddeevaFar ? faddeeva_near(n, z) : faddeeva_far(n, z);
}

}  // namespace

template <std::floating_point T>
T faddeeva_re_derivative(T order, T x, T y) {
  return faddeeva_derivative(order, x, y).real();
}

template <std::floating_point T>
T faddeeva_im_derivative(T order, T x, T y) {
  return faddeeva_derivative(order, x, y).imag();
}

template double faddeeva_re_derivative(double, double, double);
template double faddeeva_im_derivative(double, double, double);
template long double faddeeva_re_derivative(long double, long double, long double);
template long double faddeeva_im_derivative(long double, long double, long double);

}  // namespace talweg::detail
