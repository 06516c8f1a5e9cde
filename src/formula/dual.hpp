// A number with its slope in one direction. The table of operations gives second derivatives when
// it is asked for the first ones of these.
#pragma once

#include "formula/graph.hpp"

namespace talweg {

/// A product in which zero wins, as in Op::chain.
inline double chained(double a, double b) { return detail::apply(Op::chain, a, b); }

struct Dual {
  Dual(double number = 0, double its_slope = 0) : value(number), slope(its_slope) {}

  double value;
  double slope;
};

inline Dual constant_like(Dual /*model*/, double value) { return value; }

[[gnu::noinline]] inline Dual apply(Op op, Dual a, Dual b = {}, Dual c = {}) {
  Dual result = detail::apply(op, a.value, b.value, c.value);
  const std::array slopes{a.slope, b.slope, c.slope};
  for (int which = 0; which < detail::info(op).arity; ++which) {
    if (slopes.at(which) == 0) continue;
    result.slope += chained(slopes.at(which),
                            detail::partial(op, which, a.value, b.value, c.value, result.value));
  }
  return result;
}

inline Dual operator-(Dual a) { return {-a.value, -a.slope}; }
inline Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
inline Dual operator-(Dual a, Dual b) { return a + -b; }
inline Dual operator*(Dual a, Dual b) { return apply(Op::multiply, a, b); }
inline Dual operator/(Dual a, Dual b) { return apply(Op::divide, a, b); }

}  // namespace talweg
