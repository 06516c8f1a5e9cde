// Runs instructions over a block of rows.
#include "kernel/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernel/simd_steps.cpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernel/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace talweg::simd::HWY_NAMESPACE {

template <class Mask>
HWY_INLINE Vec one_where(Mask mask) {
  return hn::IfThenElseZero(mask, hn::Set(Tag(), 1));
}

/// Whether every lane is at most `limit` in size. SLEEF documents a narrower range than the
/// standard library for some functions.
HWY_INLINE bool within(Vec a, double limit) {
  return hn::AllTrue(Tag(), hn::Le(hn::Abs(a), hn::Set(Tag(), limit)));
}

/// Highway's is inlined, so that rows overlap in the processor; SLEEF's covers the whole range.
HWY_INLINE Vec exponential(Vec a) {
  return HWY_LIKELY(within(a, 706)) ? hn::Exp(Tag(), a) : vector_exp(a);
}

template <Op op>
HWY_INLINE Vec compute(Vec a, Vec b, Vec c) {
  const Vec zero = hn::Zero(Tag());
  const Vec one = hn::Set(Tag(), 1);
  switch (op) {
    case Op::add: return hn::Add(a, b);
    case Op::subtract: return hn::Sub(a, b);
    case Op::multiply: return hn::Mul(a, b);
    case Op::divide: return hn::Div(a, b);
    case Op::negate: return hn::Neg(a);
    case Op::less: return one_where(hn::Lt(a, b));
    case Op::less_equal: return one_where(hn::Le(a, b));
    case Op::equal: return one_where(hn::Eq(a, b));
    case Op::not_equal: return hn::IfThenZeroElse(hn::Eq(a, b), one);
    case Op::chain:
      return hn::IfThenZeroElse(hn::Or(hn::Eq(a, zero), hn::Eq(b, zero)), hn::Mul(a, b));
    case Op::multiply_add: return hn::MulAdd(a, b, c);
    case Op::select: return hn::IfThenElse(hn::Eq(a, zero), c, b);
    case Op::min: return hn::IfThenElse(hn::Or(hn::Le(a, b), hn::IsNaN(a)), a, b);
    case Op::max: return hn::IfThenElse(hn::Or(hn::Ge(a, b), hn::IsNaN(a)), a, b);
    case Op::pow: return vector_pow(a, b);
    case Op::atan2: return vector_atan2(a, b);
    case Op::abs: return hn::Abs(a);
    case Op::sign: return hn::IfThenElse(hn::Gt(hn::Abs(a), zero), hn::CopySign(one, a), a);
    case Op::sqrt: return hn::Sqrt(a);
    case Op::exp: return exponential(a);
    case Op::expm1: return vector_expm1(a);
    case Op::log: return vector_log(a);
    case Op::log1p: return within(a, 1e307) ? vector_log1p(a) : by_lane(op, a, a);
    case Op::log2: return vector_log2(a);
    case Op::log10: return vector_log10(a);
    case Op::sin: return vector_sin(a);
    case Op::cos: return vector_cos(a);
    case Op::tan: return vector_tan(a);
    case Op::asin: return vector_asin(a);
    case Op::acos: return vector_acos(a);
    case Op::atan: return vector_atan(a);
    case Op::sinh: return within(a, 709) ? vector_sinh(a) : by_lane(op, a, a);
    case Op::cosh: return within(a, 709) ? vector_cosh(a) : by_lane(op, a, a);
    case Op::tanh: return vector_tanh(a);
    case Op::asinh: return within(a, 1e154) ? vector_asinh(a) : by_lane(op, a, a);
    case Op::acosh: return within(a, 1e154) ? vector_acosh(a) : by_lane(op, a, a);
    case Op::atanh: return vector_atanh(a);
    case Op::erf: return vector_erf(a);
    case Op::erfc: return vector_erfc(a);
    case Op::sigmoid: return hn::Div(one, hn::Add(one, exponential(hn::Neg(a))));
    case Op::softplus:
      return hn::Add(hn::IfThenElseZero(hn::Gt(a, zero), a),
                     vector_log1p(exponential(hn::Neg(hn::Abs(a)))));
    default: return by_lane(op, a, b);
  }
}

template <Op op>
void run_step(const Instruction& step, double* const* registers, Register scalar_count,
              std::size_t rows) {
  const auto [first, second, third] = step.operands;
  const double* a = registers[first];
  const double* b = registers[second];
  const double* c = registers[third];
  // A stride of zero reads a scalar again and again, so one loop serves every kind of operand.
  const std::size_t stride_a = first < scalar_count ? 0 : kLanes;
  const std::size_t stride_b = second < scalar_count ? 0 : kLanes;
  const std::size_t stride_c = third < scalar_count ? 0 : kLanes;
  double* result = registers[step.result];
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < rows; i += kLanes, a += stride_a, b += stride_b, c += stride_c) {
    const Vec value = compute<op>(hn::LoadU(Tag(), a), hn::LoadU(Tag(), b), hn::LoadU(Tag(), c));
    hn::StoreU(value, Tag(), result + i);
  }
}

template <std::size_t... kOps>
constexpr auto step_table(std::index_sequence<kOps...> /*operations*/) {
  return std::array{&run_step<static_cast<Op>(kOps)>...};
}

void run_steps_on_target(std::span<const Instruction> steps, double* const* registers,
                         Register scalar_count, std::size_t rows) {
  static constexpr auto kTable = step_table(std::make_index_sequence<detail::kOperations.size()>());
  for (const Instruction& step : steps) {
    kTable[static_cast<std::size_t>(step.op)](step, registers, scalar_count, rows);
  }
}

}  // namespace talweg::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace talweg::simd {

HWY_EXPORT(run_steps_on_target);

void run_steps(std::span<const Instruction> steps, double* const* registers, Register scalar_count,
               std::size_t rows) {
  HWY_DYNAMIC_DISPATCH(run_steps_on_target)(steps, registers, scalar_count, rows);
}

}  // namespace talweg::simd
#endif
