// The derivatives of sin(x)/x, by the recurrence in formula/sinc.hpp. Highway includes this once
// per target.
#if defined(TALWEG_SINC_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TALWEG_SINC_INL
#undef TALWEG_SINC_INL
#else
#define TALWEG_SINC_INL
#endif

#include "formula/sinc.hpp"
#include "kernel/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace talweg::simd::HWY_NAMESPACE {

/// `sine` and `cosine` are those of x.
HWY_INLINE Vec vector_sinc_derivative(int order, Vec x, Vec sine, Vec cosine) {
  const std::array<Vec, 4> sine_derivatives{sine, cosine, hn::Neg(sine), hn::Neg(cosine)};
  Vec upwards = sine / x;
  for (int n = 1; n <= order; ++n) {
    upwards = hn::NegMulAdd(all(n), upwards, sine_derivatives[n % 4]) / x;
  }
  upwards = hn::IfThenZeroElse(hn::IsInf(x), upwards);
  const Mask small = hn::Le(hn::Abs(x), all(order));
  if (hn::AllFalse(Tag(), small)) return upwards;

  Vec downwards = all(0);
  for (int n = sinc_starting_order(order); n > order; --n) {
    downwards = hn::NegMulAdd(x, downwards, sine_derivatives[n % 4]) * all(1.0 / n);
  }
  return hn::IfThenElse(small, downwards, upwards);
}

}  // namespace talweg::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
