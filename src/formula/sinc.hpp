// The derivatives f(n) of sin(x)/x obey x f(n) + n f(n - 1) = sin(x + n pi/2), by Leibniz's rule.
// That recurrence is stable upwards while n < |x|, and downwards above.
#pragma once

namespace talweg {

/// The order at which the downward recurrence starts from zero. Each step shrinks the error of
/// that by |x|/n, which leaves less than 1e-20 of it at `order`.
constexpr int sinc_starting_order(int order) { return 3 * order + 20; }

}  // namespace talweg
