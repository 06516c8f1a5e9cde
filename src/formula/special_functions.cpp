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
  return boost::math::polygamma(static_cast<int>(order), x, Quiet());
}

long double log_gamma(long double x) {
  int sign = 0;
  return ::lgammal_r(x, &sign);
}

}  // namespace talweg::detail
