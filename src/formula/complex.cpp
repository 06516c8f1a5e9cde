#include "formula/complex.hpp"

#include <cmath>
#include <numbers>

#include "formula/expr.hpp"

namespace talweg {
namespace {

/// A part that is the constant 0 is absent, and so cancels whatever it multiplies.
struct Parts {
  Expr re;
  Expr im;
};

bool is_absent(Expr part) { return part.graph->is_constant(part.id, 0); }

Expr product_of_parts(Expr a, Expr b) {
  return is_absent(a) || is_absent(b) ? constant_like(a, 0) : a * b;
}
Expr quotient_of_parts(Expr a, Expr b) { return is_absent(a) ? a : a / b; }
Expr difference_of_parts(Expr a, Expr b) { return is_absent(a) && !is_absent(b) ? -b : a - b; }

Parts real_number(Expr x) { return {x, constant_like(x, 0)}; }
Parts times_i(Parts z) { return {-z.im, z.re}; }
Parts over_i(Parts z) { return {z.im, -z.re}; }

Parts complex_product(Parts a, Parts b) {
  return {difference_of_parts(product_of_parts(a.re, b.re), product_of_parts(a.im, b.im)),
          product_of_parts(a.re, b.im) + product_of_parts(a.im, b.re)};
}

Expr squared_modulus(Parts z) {
  return product_of_parts(z.re, z.re) + product_of_parts(z.im, z.im);
}

Parts complex_quotient(Parts a, Parts b) {
  if (is_absent(b.im)) return {quotient_of_parts(a.re, b.re), quotient_of_parts(a.im, b.re)};
  if (is_absent(b.re)) return complex_quotient(over_i(a), real_number(b.im));
  return complex_quotient(complex_product(a, {b.re, -b.im}), real_number(squared_modulus(b)));
}

Expr modulus_of(Parts z) {
  if (is_absent(z.re) || is_absent(z.im)) return apply(Op::abs, z.re + z.im);
  return apply(Op::sqrt, squared_modulus(z));
}

Expr angle_of(Parts z) {
  if (is_absent(z.re)) return std::numbers::pi / 2 * apply(Op::sign, z.im);
  return apply(Op::atan2, is_absent(z.im) ? constant_like(z.im, 0) : z.im, z.re);
}

Parts from_polar(Expr modulus, Expr angle) {
  return {product_of_parts(modulus, apply(Op::cos, angle)),
          product_of_parts(modulus, apply(Op::sin, angle))};
}

Parts complex_exp(Parts z) { return from_polar(apply(Op::exp, z.re), z.im); }
Parts complex_log(Parts z) { return {apply(Op::log, modulus_of(z)), angle_of(z)}; }

Parts complex_power(Parts base, Parts exponent) {
  if (!is_absent(exponent.im)) return complex_exp(complex_product(exponent, complex_log(base)));
  // Products are exact in 1j^2, and have no branch cut.
  constexpr double kMostFactors = 16;
  const Node power = (*exponent.re.graph)[exponent.re.id];
  if (power.op != Op::constant || power.value != std::round(power.value) ||
      std::abs(power.value) > kMostFactors)
    return from_polar(apply(Op::pow, modulus_of(base), exponent.re), exponent.re * angle_of(base));
  const Parts one = real_number(constant_like(base.re, 1));
  Parts result = one;
  for (int k = 0; k < std::abs(power.value); ++k) result = complex_product(result, base);
  return power.value < 0 ? complex_quotient(one, result) : result;
}

Parts complex_sinh(Parts z) {
  return {product_of_parts(apply(Op::sinh, z.re), apply(Op::cos, z.im)),
          product_of_parts(apply(Op::cosh, z.re), apply(Op::sin, z.im))};
}

Parts complex_cosh(Parts z) {
  return {product_of_parts(apply(Op::cosh, z.re), apply(Op::cos, z.im)),
          product_of_parts(apply(Op::sinh, z.re), apply(Op::sin, z.im))};
}

/// By the addition theorem, which does not overflow for a large real part.
Parts complex_tanh(Parts z) {
  const Expr along = apply(Op::tanh, z.re);
  const Expr across = apply(Op::tan, z.im);
  return complex_quotient({along, across},
                          {constant_like(along, 1), product_of_parts(along, across)});
}

std::optional<Parts> complex_operation(Op op, Parts a, Parts b) {
  const auto number = [&](double value) { return real_number(constant_like(a.re, value)); };
  switch (op) {
    case Op::add: return Parts{a.re + b.re, a.im + b.im};
    case Op::subtract:
      return Parts{difference_of_parts(a.re, b.re), difference_of_parts(a.im, b.im)};
    case Op::negate: return Parts{-a.re, -a.im};
    case Op::multiply: return complex_product(a, b);
    case Op::divide: return complex_quotient(a, b);
    case Op::pow: return complex_power(a, b);
    case Op::sqrt: return complex_power(a, number(0.5));
    case Op::abs: return real_number(modulus_of(a));
    case Op::exp: return complex_exp(a);
    case Op::log: return complex_log(a);
    case Op::log10: return complex_product(complex_log(a), number(std::numbers::log10e));
    case Op::sinh: return complex_sinh(a);
    case Op::cosh: return complex_cosh(a);
    case Op::tanh: return complex_tanh(a);
    case Op::sin: return over_i(complex_sinh(times_i(a)));
    case Op::cos: return complex_cosh(times_i(a));
    case Op::tan: return over_i(complex_tanh(times_i(a)));
    default: return std::nullopt;
  }
}

Parts parts_of_number(Graph& graph, Complex z) {
  return {{&graph, z.re}, {&graph, z.im ? *z.im : graph.constant(0)}};
}

}  // namespace

std::optional<Complex> apply_complex(Graph& graph, Op op, Complex a, Complex b) {
  const std::optional<Parts> result =
      complex_operation(op, parts_of_number(graph, a), parts_of_number(graph, b));
  if (!result) return std::nullopt;
  // A product such as 1j*1j stays complex, so that its root is 1j and not NaN.
  return op == Op::abs ? Complex{result->re.id} : Complex{result->re.id, result->im.id};
}

NodeId complex_argument(Graph& graph, Complex z) { return angle_of(parts_of_number(graph, z)).id; }

}  // namespace talweg
