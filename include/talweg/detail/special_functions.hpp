// The values that the table of operations cannot take from <cmath>. T is double or long double.
// An order must be a whole number of at most kHighestOrder; any other gives NaN.
#pragma once

#include <concepts>

#include "talweg/base.hpp"

namespace talweg::detail {

inline constexpr int kHighestOrder = 20;

constexpr bool is_valid_order(long double order) {
  return order >= 0 && order <= kHighestOrder && order == static_cast<int>(order);
}

/// The derivative of lgamma of order `order` + 1.
TALWEG_API double polygamma(double order, double x);
/// Unlike std::lgamma, this writes no global variable.
TALWEG_API long double log_gamma(long double x);

/// The parts of a derivative of w(z) = exp(-z^2) erfc(-iz) at z = x + iy.
template <std::floating_point T>
TALWEG_API T faddeeva_re_derivative(T order, T x, T y);
template <std::floating_point T>
TALWEG_API T faddeeva_im_derivative(T order, T x, T y);

/// Below this, erfc is near enough to 1 for its logarithm to need log1p.
inline constexpr double kLogErfcTail = 0.5;

template <std::floating_point T>
TALWEG_API T log_erfc(T x);

/// A derivative of sin(x)/x.
template <std::floating_point T>
TALWEG_API T sinc_derivative(T order, T x);

/// The remainder that has the sign of `b`.
template <std::floating_point T>
TALWEG_API T floored_remainder(T a, T b);

/// The order of these two may be negative too.
template <std::floating_point T>
TALWEG_API T bessel_j(T order, T x);
template <std::floating_point T>
TALWEG_API T bessel_i(T order, T x);

/// The principal branch.
template <std::floating_point T>
TALWEG_API T lambert_w(T x);

}  // namespace talweg::detail
