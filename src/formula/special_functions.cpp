#include <boost/math/special_functions/polygamma.hpp>
#include <cmath>

#include "talweg/detail/operations.hpp"

namespace talweg::detail {

double polygamma(double order, double x) {
  namespace policies = boost::math::policies;
  using Quiet = policies::policy<
      policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
      policies::overflow_error<policies::ignore_error>,
      policies::evaluation_error<policies::ignore_error>,
      policies::rounding_error<policies::ignore_error>, policies::promote_double<false>>;
  constexpr double kHighestOrder = 20;
  const bool valid_order = order >= 0 && order <= kHighestOrder && order == std::floor(order);
  const bool pole = x <= 0 && x == std::floor(x);
  if (!valid_order || pole || std::isnan(x)) return std::numeric_limits<double>::quiet_NaN();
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

}  // namespace talweg::detail
