#include "infer/distributions.hpp"

#include <boost/math/distributions/negative_binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace talweg {
namespace {

namespace policies = boost::math::policies;
using InDoubles = policies::policy<policies::promote_double<false>,
                                   policies::evaluation_error<policies::ignore_error>>;
constexpr double kTail = 0.025;
constexpr double kLeastMean =
    1e-12;  // Of a count. Under it, the chance of more than 0 is rounding.

}  // namespace

double critical_value(double degrees_of_freedom) {
  if (degrees_of_freedom <= 0) return quantile(boost::math::normal(), 1 - kTail);
  return quantile(boost::math::students_t_distribution<double, InDoubles>(degrees_of_freedom),
                  1 - kTail);
}

// A Poisson count whose mean has a gamma distribution is negative binomial.
Interval count_interval(double mean, double mean_error) {
  constexpr double kLargeCount = 1e4;
  if (mean > kLargeCount || (mean > kLeastMean && mean_error > mean)) {
    const double reach = critical_value(0) * std::sqrt(mean + mean_error * mean_error);
    return {std::max(0.0, std::floor(mean - reach)), std::ceil(mean + reach)};
  }
  return negative_binomial_interval(mean, std::pow(mean / mean_error, 2));
}

Interval negative_binomial_interval(double mean, double size) {
  constexpr double kAsPoisson = 1e8;
  constexpr double kLargestMean = 1e12;  // Whole numbers are then still far apart in a double.
  constexpr double kLeastSize = 1e-3;
  if (!(mean > kLeastMean)) return {0, 0};
  if (mean > kLargestMean || !(size > kLeastSize)) return {std::nan(""), std::nan("")};
  size = std::min(kAsPoisson, size);
  using RoundUp =
      policies::normalise<InDoubles, policies::discrete_quantile<policies::integer_round_up>>::type;
  const boost::math::negative_binomial_distribution<double, RoundUp> count(size,
                                                                           size / (size + mean));
  return {quantile(count, kTail), quantile(count, 1 - kTail)};
}

Interval weibull_interval(double shape, double scale) {
  return {scale * std::pow(-std::log1p(-kTail), 1 / shape),
          scale * std::pow(-std::log(kTail), 1 / shape)};
}

}  // namespace talweg
