#pragma once

#include "talweg/options.hpp"

namespace talweg {

/// The multiple of a standard error that spans 95%: Student's, or the normal one for 0 degrees.
double critical_value(double degrees_of_freedom);

/// The central 95% of a count whose mean is itself uncertain by `mean_error`.
Interval count_interval(double mean, double mean_error);

/// The central 95% of each of these distributions.
Interval negative_binomial_interval(double mean, double size);
Interval weibull_interval(double shape, double scale);

}  // namespace talweg
