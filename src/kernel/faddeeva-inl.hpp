// The Faddeeva function and its first two derivatives, a batch at a time, by the equations in
// formula/faddeeva.hpp. Highway includes this once per target.
#if defined(TALWEG_FADDEEVA_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TALWEG_FADDEEVA_INL
#undef TALWEG_FADDEEVA_INL
#else
#define TALWEG_FADDEEVA_INL
#endif

#include <cmath>
#include <numbers>

#include "formula/faddeeva.hpp"
#include "kernel/inline_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace talweg::simd::HWY_NAMESPACE {

struct ComplexVec {
  Vec re;
  Vec im;
};

HWY_INLINE ComplexVec plus(ComplexVec a, ComplexVec b) { return {a.re + b.re, a.im + b.im}; }
HWY_INLINE ComplexVec times(Vec a, ComplexVec b) { return {a * b.re, a * b.im}; }
HWY_INLINE ComplexVec times(ComplexVec a, ComplexVec b) {
  return {hn::MulSub(a.re, b.re, a.im * b.im), hn::MulAdd(a.re, b.im, a.im * b.re)};
}
HWY_INLINE ComplexVec times_i(ComplexVec a) { return {hn::Neg(a.im), a.re}; }
HWY_INLINE Vec squared_size(ComplexVec a) { return hn::MulAdd(a.re, a.re, a.im * a.im); }
HWY_INLINE ComplexVec reciprocal(ComplexVec a) {
  return times(all(1) / squared_size(a), {a.re, hn::Neg(a.im)});
}
HWY_INLINE ComplexVec either(Mask mask, ComplexVec yes, ComplexVec no) {
  return {hn::IfThenElse(mask, yes.re, no.re), hn::IfThenElse(mask, yes.im, no.im)};
}

using ComplexBatch = std::array<ComplexVec, kBatchVectors>;
/// A function and its derivatives, by order.
using ComplexDerivatives = std::array<ComplexBatch, kFaddeevaOrders>;

/// Where no intermediate result of inline_faddeeva overflows: neither |z|^4 nor z^2 exp(-z^2).
HWY_INLINE Mask in_faddeeva_range(Vec x, Vec y) {
  constexpr double kLargest = 1e75;
  constexpr double kLowestY = -26;
  return hn::And(hn::Le(hn::Abs(x), all(kLargest)),
                 hn::And(hn::Ge(y, all(kLowestY)), hn::Le(y, all(kLargest))));
}

HWY_INLINE Mask is_near_origin(Vec x, Vec y) {
  return hn::Lt(squared_size({x, y}), all(kFaddeevaFar * kFaddeevaFar));
}

/// For operands within kExpRange and kSinCosRange.
HWY_NOINLINE inline ComplexBatch complex_exp(const Batch& re, const Batch& im) {
  Batch size = inline_exp(re);
  SinCos turn = inline_sin_cos(im);
  ComplexBatch result;
  TALWEG_UNROLLED
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    result[k] = times(size[k], {turn.cos[k], turn.sin[k]});
  }
  return result;
}

/// exp(-z^2), or 0 where that is not a normal number.
TALWEG_INLINE ComplexBatch complex_gaussian(const Batch& x, const Batch& y) {
  Batch exponent;
  Batch angle;
  TALWEG_UNROLLED
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    exponent[k] = (y[k] - x[k]) * (y[k] + x[k]);
    angle[k] = all(-2) * x[k] * y[k];
  }
  ComplexBatch result = complex_exp(exponent, angle);
  TALWEG_UNROLLED
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    result[k] = either(hn::Lt(exponent[k], all(-kExpRange)), {all(0), all(0)}, result[k]);
  }
  return result;
}

/// The errors of this step and of the last node are both below 1e-17.
inline constexpr double kTrapezoidStep = 0.5;
inline constexpr std::size_t kTrapezoidNodes = 13;

struct TrapezoidNode {
  double square;
  double weight;
};

/// At the multiples of half a step. Each rule takes every other one.
using TrapezoidNodes = std::array<TrapezoidNode, 2 * kTrapezoidNodes>;

inline TrapezoidNodes trapezoid_nodes() {
  TrapezoidNodes nodes{TrapezoidNode{0, 0.5}};
  for (std::size_t k = 1; k < nodes.size(); ++k) {
    const double t = static_cast<double>(k) * kTrapezoidStep / 2;
    nodes[k] = {t * t, std::exp(-t * t)};
  }
  return nodes;
}

/// The rule without its residue. The lanes of `midway` take the odd multiples of half a step.
HWY_INLINE ComplexVec trapezoidal_rule(const TrapezoidNodes& nodes, ComplexVec z, Mask midway) {
  const ComplexVec square = times(z, z);
  const Vec least_size = square.im * square.im;
  Vec real_sum = all(0);
  Vec share_sum = all(0);
  for (std::size_t k = 0; k < nodes.size(); k += 2) {
    const TrapezoidNode& even = nodes[k];
    const TrapezoidNode& odd = nodes[k + 1];
    const Vec gap = square.re - hn::IfThenElse(midway, all(odd.square), all(even.square));
    const Vec weight = hn::IfThenElse(midway, all(odd.weight), all(even.weight));
    const Vec share = weight / hn::MulAdd(gap, gap, least_size);
    real_sum = hn::MulAdd(share, gap, real_sum);
    share_sum = share_sum + share;
  }
  const ComplexVec sum{real_sum, hn::Neg(square.im * share_sum)};
  return times(all(2 * kTrapezoidStep / std::numbers::pi), times_i(times(z, sum)));
}

/// Sets the lanes that are near the origin.
HWY_NOINLINE inline void set_near_faddeeva(const Batch& x, const Batch& y, ComplexDerivatives& w) {
  static const TrapezoidNodes kNodes = trapezoid_nodes();
  constexpr double kFrequency = 2 * std::numbers::pi / kTrapezoidStep;
  std::array<Mask, kBatchVectors> midway;
  Batch exponent;
  Batch angle;
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    const Vec rounded = hn::MulAdd(x[k], all(2 / kTrapezoidStep), all(kRounder));
    const Vec offset = hn::NegMulAdd(rounded - all(kRounder), all(kTrapezoidStep / 2), x[k]);
    midway[k] = hn::Not(hn::RebindMask(Tag(), hn::TestBit(bits_of(rounded), all_bits(1))));
    exponent[k] = all(kFrequency) * y[k];
    angle[k] = all(-kFrequency) * offset;
  }
  const ComplexBatch turn = complex_exp(exponent, angle);
  const ComplexBatch gaussian = complex_gaussian(x, y);
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    const ComplexVec z{x[k], y[k]};
    const ComplexVec rule = trapezoidal_rule(kNodes, z, midway[k]);
    const ComplexVec half_residue = times(gaussian[k], reciprocal(plus(turn[k], {all(1), all(0)})));
    const Mask has_residue = hn::Lt(y[k], all(kFrequency / 2));
    const ComplexVec value = either(has_residue, plus(rule, times(all(2), half_residue)), rule);
    const ComplexVec slope =
        plus(times(all(-2), times(z, value)), {all(0), all(detail::kErfSlope)});
    const ComplexVec curvature = times(all(-2), plus(value, times(z, slope)));
    const Mask near = is_near_origin(x[k], y[k]);
    w[0][k] = either(near, value, w[0][k]);
    w[1][k] = either(near, slope, w[1][k]);
    w[2][k] = either(near, curvature, w[2][k]);
  }
}

/// 1 + 5u + 5*7u^2 + ..., highest power first. At kFaddeevaFar, the first term left out is 1e-17
/// of w.
inline constexpr auto kFaddeevaSeries = [] {
  std::array<double, 15> coefficients{};
  double product = 1;
  for (std::size_t k = 0; k < coefficients.size(); ++k) {
    coefficients[coefficients.size() - 1 - k] = product;
    product *= static_cast<double>(2 * k + 5);
  }
  return coefficients;
}();

/// Divides the polynomial by the real quadratic that has the root u, and evaluates the remainder.
/// That takes half the work of Horner's rule in complex numbers.
HWY_INLINE ComplexVec faddeeva_series(ComplexVec u) {
  const Vec twice_real = u.re + u.re;
  const Vec size = squared_size(u);
  Vec linear = all(kFaddeevaSeries[0]);
  Vec constant = all(kFaddeevaSeries[1]);
  TALWEG_UNROLLED
  for (std::size_t i = 2; i < kFaddeevaSeries.size(); ++i) {
    const Vec next = hn::MulAdd(twice_real, linear, constant);
    constant = hn::NegMulAdd(size, linear, all(kFaddeevaSeries[i]));
    linear = next;
  }
  return {hn::MulAdd(linear, u.re, constant), linear * u.im};
}

/// With u = 1/(2z^2), the asymptotic series is s0 = 1 + u s1, where s1 = 1 + 3u s2. The terms that
/// cancel in the differential equation can then be left out.
HWY_NOINLINE inline void set_far_faddeeva(const Batch& x, const Batch& y, ComplexDerivatives& w) {
  ComplexBatch inverse;
  ComplexBatch u;
  ComplexBatch s2;
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    inverse[k] = reciprocal({x[k], y[k]});
    u[k] = times(all(0.5), times(inverse[k], inverse[k]));
  }
  for (std::size_t k = 0; k < kBatchVectors; ++k) s2[k] = faddeeva_series(u[k]);
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    const ComplexVec leading = times(all(std::numbers::inv_sqrtpi), times_i(inverse[k]));
    const ComplexVec s1_less_1 = times(all(3), times(u[k], s2[k]));
    const ComplexVec s0_less_1 = plus(u[k], times(u[k], s1_less_1));
    w[0][k] = plus(leading, times(leading, s0_less_1));
    w[1][k] = times(all(-detail::kErfSlope), times_i(s0_less_1));
    w[2][k] = times(leading, times(all(2), plus(s1_less_1, times(all(-1), s0_less_1))));
  }
}

/// Adds the multiple of exp(-z^2) that the asymptotic series lacks on the real axis and below.
HWY_NOINLINE inline void add_far_gaussian(const Batch& x, const Batch& y, ComplexDerivatives& w) {
  const ComplexBatch gaussian = complex_gaussian(x, y);
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    const ComplexVec z{x[k], y[k]};
    const Vec multiple = hn::IfThenElse(hn::Lt(y[k], all(-kFaddeevaAxisWidth)), all(2), all(1));
    const Mask above = hn::Gt(y[k], all(kFaddeevaAxisWidth));
    const ComplexVec value = either(above, {all(0), all(0)}, times(multiple, gaussian[k]));
    const ComplexVec slope = times(all(-2), times(z, value));
    w[0][k] = plus(w[0][k], value);
    w[1][k] = plus(w[1][k], slope);
    w[2][k] = plus(w[2][k], times(all(-2), plus(value, times(z, slope))));
  }
}

/// Right in the lanes that are in_faddeeva_range. A batch pays only for the regions that it has.
TALWEG_INLINE void inline_faddeeva(const Batch& x, const Batch& y, ComplexDerivatives& w) {
  bool any_near = false;
  bool all_near = true;
  bool all_above_axis = true;
  TALWEG_UNROLLED
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    const Mask near = is_near_origin(x[k], y[k]);
    any_near |= !hn::AllFalse(Tag(), near);
    all_near &= hn::AllTrue(Tag(), near);
    all_above_axis &= hn::AllTrue(Tag(), hn::Gt(y[k], all(kFaddeevaAxisWidth)));
  }
  if (!all_near) set_far_faddeeva(x, y, w);
  if (!all_near && !all_above_axis) add_far_gaussian(x, y, w);
  if (any_near) set_near_faddeeva(x, y, w);
}

}  // namespace talweg::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
