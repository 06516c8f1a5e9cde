// The number that a generic function is called with when it is differentiated.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <compare>
#include <concepts>
#include <limits>
#include <ostream>
#include <type_traits>

#include "talweg/detail/conversion_errors.hpp"
#include "talweg/detail/operations.hpp"
#include "talweg/detail/tape.hpp"

namespace talweg {

/// A double that records what is done with it. It is valid only during the call that made it, and
/// on that thread. It never converts to double by itself, since that would lose its derivative.
class Var : public detail::conversion_errors::Base {
 public:
  constexpr Var() = default;
  constexpr Var(double constant) : value_(constant) {}
  constexpr Var(double value, detail::Slot slot) : value_(value), slot_(slot) {}

  [[nodiscard]] constexpr double value() const { return value_; }
  [[nodiscard]] constexpr detail::Slot slot() const { return slot_; }

  template <detail::Op kOp>
  [[gnu::always_inline]] static Var record(Var a) {
    const double y = detail::apply(kOp, a.value_);
    return {y, detail::Tape::push({a.slot_, 0, detail::partial(kOp, 0, a.value_, 0.0, 0.0, y), 0})};
  }

  /// Either operand may be a plain number, whose partial derivative is then not computed.
  template <detail::Op kOp, class A, class B>
  [[gnu::always_inline]] static Var record(const A& left, const B& right) {
    constexpr bool kLeftVaries = std::same_as<A, Var>;
    constexpr bool kRightVaries = std::same_as<B, Var>;
    const Var a(left);
    const Var b(right);
    const double y = detail::apply(kOp, a.value_, b.value_);
    if constexpr (!kRightVaries && (kOp == detail::Op::add || kOp == detail::Op::subtract))
      return {y, a.slot_};
    const double by_a = kLeftVaries ? detail::partial(kOp, 0, a.value_, b.value_, 0.0, y) : 0;
    const double by_b = kRightVaries ? detail::partial(kOp, 1, a.value_, b.value_, 0.0, y) : 0;
    return {y, detail::Tape::push({a.slot_, b.slot_, by_a, by_b})};
  }

  friend constexpr bool operator==(Var a, Var b) { return a.value_ == b.value_; }
  friend constexpr std::partial_ordering operator<=>(Var a, Var b) { return a.value_ <=> b.value_; }
  friend std::ostream& operator<<(std::ostream& out, Var a) { return out << a.value_; }

 private:
  double value_ = 0;
  detail::Slot slot_ = 0;
};

namespace detail {

template <class T>
concept Number = std::same_as<T, Var> || std::is_arithmetic_v<T>;

template <class A, class B>
concept WithVar = Number<A> && Number<B> &&(std::same_as<A, Var> || std::same_as<B, Var>);

}  // namespace detail

/// The plain value of a number, for printing it or indexing with it inside a generic function.
constexpr double value_of(Var a) { return a.value(); }

#define TALWEG_VAR_BINARY(name, op) \
  template <class A, class B>       \
  requires detail::WithVar<A, B>    \
  inline Var name(const A& a, const B& b) { return Var::record<detail::Op::op>(a, b); }
#define TALWEG_VAR_ASSIGNMENT(symbol)                  \
  template <detail::Number B>                          \
  inline Var& operator symbol##=(Var& a, const B& b) { \
    return a = a symbol b;                             \
  }
#define TALWEG_VAR_UNARY(name, op)         \
  template <std::same_as<Var> A>           \
  inline Var name(const A& a) {            \
    return Var::record<detail::Op::op>(a); \
  }
// Piecewise constant, or a test: the result carries no derivative.
#define TALWEG_VAR_PLAIN(name, Result) \
  template <std::same_as<Var> A>       \
  inline Result name(const A& a) {     \
    return std::name(a.value());       \
  }

// clang-format off
TALWEG_VAR_BINARY(operator+, add)      TALWEG_VAR_ASSIGNMENT(+)
TALWEG_VAR_BINARY(operator-, subtract) TALWEG_VAR_ASSIGNMENT(-)
TALWEG_VAR_BINARY(operator*, multiply) TALWEG_VAR_ASSIGNMENT(*)
TALWEG_VAR_BINARY(operator/, divide)   TALWEG_VAR_ASSIGNMENT(/)
TALWEG_VAR_BINARY(pow, pow) TALWEG_VAR_BINARY(atan2, atan2)
TALWEG_VAR_BINARY(min, min) TALWEG_VAR_BINARY(fmin, min)
TALWEG_VAR_BINARY(max, max) TALWEG_VAR_BINARY(fmax, max)
TALWEG_VAR_UNARY(operator-, negate) TALWEG_VAR_UNARY(abs, abs) TALWEG_VAR_UNARY(fabs, abs)
TALWEG_VAR_UNARY(sqrt, sqrt) TALWEG_VAR_UNARY(exp, exp) TALWEG_VAR_UNARY(expm1, expm1)
TALWEG_VAR_UNARY(log, log) TALWEG_VAR_UNARY(log1p, log1p) TALWEG_VAR_UNARY(log2, log2)
TALWEG_VAR_UNARY(log10, log10) TALWEG_VAR_UNARY(sin, sin) TALWEG_VAR_UNARY(cos, cos)
TALWEG_VAR_UNARY(tan, tan) TALWEG_VAR_UNARY(asin, asin) TALWEG_VAR_UNARY(acos, acos)
TALWEG_VAR_UNARY(atan, atan) TALWEG_VAR_UNARY(sinh, sinh) TALWEG_VAR_UNARY(cosh, cosh)
TALWEG_VAR_UNARY(tanh, tanh) TALWEG_VAR_UNARY(asinh, asinh) TALWEG_VAR_UNARY(acosh, acosh)
TALWEG_VAR_UNARY(atanh, atanh) TALWEG_VAR_UNARY(erf, erf) TALWEG_VAR_UNARY(erfc, erfc)
TALWEG_VAR_UNARY(lgamma, lgamma) TALWEG_VAR_UNARY(sigmoid, sigmoid)
TALWEG_VAR_UNARY(softplus, softplus) TALWEG_VAR_UNARY(tgamma, tgamma)
TALWEG_VAR_UNARY(erfcx, erfcx) TALWEG_VAR_UNARY(logerfc, logerfc) TALWEG_VAR_UNARY(sinc, sinc)
TALWEG_VAR_UNARY(j0, j0) TALWEG_VAR_UNARY(j1, j1) TALWEG_VAR_UNARY(i0, i0) TALWEG_VAR_UNARY(i1, i1)
TALWEG_VAR_UNARY(lambertw, lambertw) TALWEG_VAR_BINARY(mod, mod)
TALWEG_VAR_BINARY(faddeeva_re, faddeeva_re) TALWEG_VAR_BINARY(faddeeva_im, faddeeva_im)
TALWEG_VAR_PLAIN(floor, Var) TALWEG_VAR_PLAIN(ceil, Var) TALWEG_VAR_PLAIN(round, Var)
TALWEG_VAR_PLAIN(trunc, Var) TALWEG_VAR_PLAIN(isnan, bool) TALWEG_VAR_PLAIN(isinf, bool)
TALWEG_VAR_PLAIN(isfinite, bool) TALWEG_VAR_PLAIN(signbit, bool)
// clang-format on

#undef TALWEG_VAR_BINARY
#undef TALWEG_VAR_ASSIGNMENT
#undef TALWEG_VAR_UNARY
#undef TALWEG_VAR_PLAIN

                                                                            inline Var
                                                                            operator+(Var a) {
  return a;
}
inline double sigmoid(double a) { return detail::apply(detail::Op::sigmoid, a); }
inline double softplus(double a) { return detail::apply(detail::Op::softplus, a); }
inline double erfcx(double a) { return detail::apply(detail::Op::erfcx, a); }
inline double logerfc(double a) { return detail::apply(detail::Op::logerfc, a); }
inline double sinc(double a) { return detail::apply(detail::Op::sinc, a); }
inline double i0(double a) { return detail::apply(detail::Op::i0, a); }
inline double i1(double a) { return detail::apply(detail::Op::i1, a); }
inline double lambertw(double a) { return detail::apply(detail::Op::lambertw, a); }
inline double mod(double a, double b) { return detail::apply(detail::Op::mod, a, b); }
inline double faddeeva_re(double x, double y) {
  return detail::apply(detail::Op::faddeeva_re, x, y);
}
inline double faddeeva_im(double x, double y) {
  return detail::apply(detail::Op::faddeeva_im, x, y);
}
// POSIX has these for double. Others of the same name would make a call ambiguous.
using ::j0, ::j1;

// The rest of <cmath> follows from the operations above.
template <std::same_as<Var> A>
Var exp2(const A& a) {
  return pow(2.0, a);
}
template <class A, class B>
requires detail::WithVar<A, B> Var copysign(const A& a, const B& b) {
  return std::signbit(value_of(a)) == std::signbit(value_of(b)) ? Var(a) : -Var(a);
}
template <std::same_as<Var> A>
Var cbrt(const A& a) {
  return copysign(pow(abs(a), 1.0 / 3), a);
}
template <class A, class B>
requires detail::WithVar<A, B> Var hypot(const A& a, const B& b) {
  const double size = std::hypot(value_of(a), value_of(b));
  if (size == 0) return 0;
  return {size, detail::Tape::push(
                    {Var(a).slot(), Var(b).slot(), value_of(a) / size, value_of(b) / size})};
}
template <class A, class B>
requires detail::WithVar<A, B> Var fmod(const A& a, const B& b) {
  const double rest = std::fmod(value_of(a), value_of(b));
  return {rest, (Var(a) - std::round((value_of(a) - rest) / value_of(b)) * Var(b)).slot()};
}
template <detail::Number A, detail::Number B, detail::Number C>
requires(detail::WithVar<A, B> || detail::WithVar<B, C>) Var
    fma(const A& a, const B& b, const C& c) {
  return Var(a) * b + c;
}

}  // namespace talweg

// The standard does not provide for these overloads, but without them std::exp(x[0]) would not
// compile in a generic function. Each takes part only when an argument is a Var.
namespace std {
using talweg::abs, talweg::acos, talweg::acosh, talweg::asin, talweg::asinh, talweg::atan,
    talweg::atan2, talweg::atanh, talweg::cbrt, talweg::ceil, talweg::copysign, talweg::cos,
    talweg::cosh, talweg::erf, talweg::erfc, talweg::exp, talweg::exp2, talweg::expm1, talweg::fabs,
    talweg::floor, talweg::fma, talweg::fmax, talweg::fmin, talweg::fmod, talweg::hypot,
    talweg::isfinite, talweg::isinf, talweg::isnan, talweg::lgamma, talweg::log, talweg::log10,
    talweg::log1p, talweg::log2, talweg::max, talweg::min, talweg::pow, talweg::round,
    talweg::signbit, talweg::sin, talweg::sinh, talweg::sqrt, talweg::tan, talweg::tanh,
    talweg::tgamma, talweg::trunc;

template <>
class numeric_limits<talweg::Var> : public numeric_limits<double> {};
}  // namespace std

// These names are Eigen's.
// NOLINTBEGIN(readability-identifier-naming)
namespace Eigen {

template <>
struct NumTraits<talweg::Var> : NumTraits<double> {
  using Real = talweg::Var;
  using NonInteger = talweg::Var;
  using Nested = talweg::Var;
  using Literal = talweg::Var;
  enum { RequireInitialization = 1, ReadCost = 1, AddCost = 4, MulCost = 4 };
};

template <class Operation>
struct ScalarBinaryOpTraits<talweg::Var, double, Operation> {
  using ReturnType = talweg::Var;
};

template <class Operation>
struct ScalarBinaryOpTraits<double, talweg::Var, Operation> {
  using ReturnType = talweg::Var;
};

}  // namespace Eigen
// NOLINTEND(readability-identifier-naming)

#include "talweg/detail/eigen_products.hpp"
