// The special functions that Boost.Math or the C library has, with IEEE results in place of errors.
#include "talweg/detail/special_functions.hpp"

#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/lambert_w.hpp>
#include <boost/math/special_functions/polygamma.hpp>
#include <cmath>
#include <limits>
#include <numbers>

namespace talweg::detail {
namespace {

namespace policies = boost::math::policies;
using Quiet = policies::policy<
    policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
    policies::overflow_error<policies::ignore_error>,
    policies::evaluation_error<policies::ignore_error>,
    policies::rounding_error<policies::ignore_error>, policies::promote_double<false>>;

double c_bessel_j(int order, double x) { return ::jn(order, x); }
long double c_bessel_j(int order, long double x) { return ::jnl(order, x); }

}  // namespace

double polygamma(double order, double x) {
  const bool pole = x <= 0 && x == std::floor(x);
  if (!is_valid_order(order) || pole || std::isnan(x))
    return std::numeric_limits<double>::quiet_NaN();
  if (std::isinf(x)) return order == 0 ? x : 0;
  const int n = static_cast<int>(order);
  const auto at = [n](double value) { return boost::math::polygamma(n, value, Quiet()); };
  if (x > -1e9) return at(x);
  // Boost would convert x to an int. By the reflection formula, (-1)^n at(1 - x) - at(x) has
  // period 1.
  const double part = x - std::floor(x);
  return at(part) + (n % 2 == 0 ? 1 : -1) * (at(1 - x) - at(1 - part));
}

long double log_gamma(long double x) {
  int sign = 0;
  return ::lgammal_r(x, &sign);
}

template <std::floating_point T>
T log_erfc(T x) {
  if (x < kLogErfcTail) return std::log1p(-std::erf(x));
  return std::log(faddeeva_re_derivative<T>(0, 0, x)) - x * x;
}

template <std::floating_point T>
T floored_remainder(T a, T b) {
  const T rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(T{0}, b);
  return (rest < 0) == (b < 0) ? rest : rest + b;
}

template <std::floating_point T>
T bessel_j(T order, T x) {
  if (!is_valid_order(std::abs(order))) return std::numeric_limits<T>::quiet_NaN();
  return c_bessel_j(static_cast<int>(order), x);
}

template <std::floating_point T>
T bessel_i(T order, T x) {
  if (!is_valid_order(std::abs(order)) || std::isnan(x)) return std::numeric_limits<T>::quiet_NaN();
  const int n = std::abs(static_cast<int>(order));
  const T sign = n % 2 == 0 ? 1 : std::copysign(T{1}, x);
  // Every order has overflowed where exp(x/2) does, and Boost would return NaN or iterate for long.
  if (std::abs(x) > 2 * std::numbers::ln2 * std::numeric_limits<T>::max_exponent) {
    return sign * std::numeric_limits<T>::infinity();
  }
  return sign * boost::math::cyl_bessel_i(n, std::abs(x), Quiet());
}

template <std::floating_point T>
T lambert_w(T x) {
  constexpr long double kBranchPoint = -1 / std::numbers::e_v<long double>;
  // The nearest double lies just below the branch point, and stands for it in either type.
  if (!(x >= static_cast<double>(kBranchPoint))) return std::numeric_limits<T>::quiet_NaN();
  if (x <= kBranchPoint) return -1;
  if (std::isinf(x)) return x;
  return boost::math::lambert_w0(x, Quiet());
}

template double log_erfc(double);
template long double log_erfc(long double);
template double floored_remainder(double, double);
template long double floored_remainder(long double, long double);
template double bessel_j(double, double);
template long double bessel_j(long double, long double);
template double bessel_i(double, double);
template long double bessel_i(long double, long double);
template double lambert_w(double);
template long double lambert_w(long double);

}  // namespace talweg::detail
