// The commonest elementary functions, a batch at a time, each right to about 1 ULP within a range
// that the caller must check. The polynomials are Chebyshev interpolants, highest power first.
// Highway includes this once per target.
#if defined(TALWEG_INLINE_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TALWEG_INLINE_MATH_INL
#undef TALWEG_INLINE_MATH_INL
#else
#define TALWEG_INLINE_MATH_INL
#endif

#include <bit>
#include <cstdint>
#include <numbers>

#include "kernel/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace talweg::simd::HWY_NAMESPACE {

using BitsTag = hn::RebindToUnsigned<Tag>;
using Bits = hn::Vec<BitsTag>;

HWY_INLINE Bits bits_of(Vec a) { return hn::BitCast(BitsTag(), a); }
HWY_INLINE Vec from_bits(Bits a) { return hn::BitCast(Tag(), a); }
HWY_INLINE Bits all_bits(std::uint64_t value) { return hn::Set(BitsTag(), value); }

inline constexpr int kMantissaBits = 52;

/// Adding this rounds to a whole number, and leaves that number in the lowest bits of the sum.
inline constexpr double kRounder = 0x1.8p52;

/// Constants in parts. All but the last are short, so that their whole multiples are exact.
inline constexpr std::array kLn2{0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43};
inline constexpr std::array kHalfPi{0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};

template <std::size_t kCount>
TALWEG_INLINE Batch polynomial(const std::array<double, kCount>& coefficients, const Batch& x) {
  Batch sum = repeat(coefficients[0]);
  TALWEG_UNROLLED
  for (std::size_t i = 1; i < kCount; ++i) {
    TALWEG_UNROLLED
    for (std::size_t k = 0; k < kBatchVectors; ++k) {
      sum[k] = hn::MulAdd(sum[k], x[k], all(coefficients[i]));
    }
  }
  return sum;
}

/// The size of the arguments up to which exp is a normal number.
inline constexpr double kExpRange = 708;

/// 2^n exp(r), where x = n ln 2 + r.
TALWEG_INLINE Batch inline_exp(const Batch& x) {
  // clang-format off
  static constexpr std::array kExp{
      2.510038549551032e-08, 2.7620088445409746e-07, 2.7557268459997064e-06,
      2.4801521295954376e-05, 0.00019841269863053618, 0.0013888888917213717,
      0.008333333333330062, 0.04166666666662413, 0.16666666666666669,
      0.5000000000000001, 1.0, 1.0};
  // clang-format on
  Batch rounded;
  Batch r;
  TALWEG_UNROLLED
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    rounded[k] = hn::MulAdd(x[k], all(std::numbers::log2e), all(kRounder));
    const Vec n = rounded[k] - all(kRounder);
    r[k] = hn::NegMulAdd(n, all(kLn2[1]), hn::NegMulAdd(n, all(kLn2[0]), x[k]));
  }
  Batch y = polynomial(kExp, r);
  TALWEG_UNROLLED
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    y[k] = from_bits(bits_of(y[k]) + hn::ShiftLeft<kMantissaBits>(bits_of(rounded[k])));
  }
  return y;
}

/// log(x) + small for positive normal x, as n ln 2 + 2 atanh(s), where x = 2^n (1 + f) with 1 + f
/// within a factor of sqrt 2 of 1, and s = f / (2 + f).
TALWEG_INLINE Batch inline_log_plus(const Batch& x, const Batch& small) {
  // (2 atanh(s) / s - 2) / s^2, in s^2.
  static constexpr std::array kAtanh{0.14616585424888623, 0.15331710618210773, 0.18182889455674947,
                                     0.22222211130259878, 0.2857142862600327,  0.39999999999899444,
                                     0.666666666666667};
  constexpr auto kLeast = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  constexpr auto kOne = std::bit_cast<std::uint64_t>(1.0);
  constexpr std::uint64_t kMantissa = (std::uint64_t{1} << kMantissaBits) - 1;
  constexpr double kExponentBias = 1023;
  Batch n;
  Batch f;
  Batch s;
  Batch square;
  TALWEG_UNROLLED
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    // The addition carries into the exponent where the mantissa is sqrt 2 or more.
    const Bits carried = bits_of(x[k]) + all_bits(kOne - kLeast);
    const Bits exponent = hn::ShiftRight<kMantissaBits>(carried);
    n[k] = hn::Or(from_bits(exponent), all(kRounder)) - all(kRounder + kExponentBias);
    f[k] = from_bits(hn::And(carried, all_bits(kMantissa)) + all_bits(kLeast)) - all(1);
    s[k] = f[k] / (f[k] + all(2));
    square[k] = s[k] * s[k];
  }
  Batch y = polynomial(kAtanh, square);
  TALWEG_UNROLLED
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    // 2s is written as f - s f, since f is exact.
    const Vec least = hn::MulAdd(n[k], all(kLn2[1]), small[k]);
    const Vec rest = hn::MulAdd(s[k], hn::MulSub(y[k], square[k], f[k]), least);
    y[k] = hn::MulAdd(n[k], all(kLn2[0]), f[k] + rest);
  }
  return y;
}

TALWEG_INLINE Batch inline_log(const Batch& x) { return inline_log_plus(x, repeat(0)); }

/// For finite x above -1.
TALWEG_INLINE Batch inline_log1p(const Batch& x) {
  Batch sum;
  Batch lost;  // To the rounding of the sum, relative to it.
  TALWEG_UNROLLED
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    sum[k] = x[k] + all(1);
    lost[k] = (x[k] - (sum[k] - all(1))) / sum[k];
  }
  Batch y = inline_log_plus(sum, lost);
  TALWEG_UNROLLED
  for (std::size_t k = 0; k < kBatchVectors; ++k) y[k] = hn::CopySign(y[k], x[k]);  // For -0.
  return y;
}

/// The size of the arguments up to which kHalfPi has enough digits, next to a zero too.
inline constexpr double kSinCosRange = 1e5;

struct SinCos {
  Batch sin;
  Batch cos;
};

/// From the sine and cosine of r + tail, where |x| = n pi/2 + r + tail.
TALWEG_INLINE SinCos inline_sin_cos(const Batch& x) {
  // (sin r - r) / r^3 and (cos r - 1) / r^2, in r^2.
  static constexpr std::array kSin{1.591810123027412e-10, -2.5051131455427946e-08,
                                   2.755731610068303e-06, -0.0001984126983675497,
                                   0.008333333333330946,  -0.16666666666666666};
  // clang-format off
  static constexpr std::array kCos{
      -1.1382614868556325e-11, 2.0876146024689747e-09, -2.7557317270560326e-07,
      2.4801587298763433e-05, -0.0013888888888887395, 0.041666666666666664, -0.5};
  // clang-format on
  Batch rounded;
  Batch r;
  Batch tail;
  Batch square;
  TALWEG_UNROLLED
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    const Vec size = hn::Abs(x[k]);
    rounded[k] = hn::MulAdd(size, all(2 * std::numbers::inv_pi), all(kRounder));
    const Vec n = rounded[k] - all(kRounder);
    const Vec first = hn::NegMulAdd(n, all(kHalfPi[0]), size);
    const Vec second = n * all(kHalfPi[1]);
    r[k] = first - second;
    tail[k] = hn::NegMulAdd(n, all(kHalfPi[2]), (first - r[k]) - second);
    square[k] = r[k] * r[k];
  }
  SinCos y{polynomial(kSin, square), polynomial(kCos, square)};
  TALWEG_UNROLLED
  for (std::size_t k = 0; k < kBatchVectors; ++k) {
    const Vec sine = r[k] + hn::MulAdd(r[k] * square[k], y.sin[k], tail[k]);
    const Vec cosine = all(1) + hn::MulSub(square[k], y.cos[k], r[k] * tail[k]);
    // An odd n swaps the two. Bit 1 of n negates the sine, and bit 1 of n + 1 the cosine.
    const Bits n = bits_of(rounded[k]);
    const Mask odd = hn::RebindMask(Tag(), hn::TestBit(n, all_bits(1)));
    const Vec sine_sign = hn::Xor(from_bits(hn::ShiftLeft<62>(n)), x[k]);
    const Vec cosine_sign = from_bits(hn::ShiftLeft<62>(n + all_bits(1)));
    y.sin[k] = hn::Xor(hn::IfThenElse(odd, cosine, sine), hn::And(sine_sign, all(-0.0)));
    y.cos[k] = hn::Xor(hn::IfThenElse(odd, sine, cosine), hn::And(cosine_sign, all(-0.0)));
  }
  return y;
}

}  // namespace talweg::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
