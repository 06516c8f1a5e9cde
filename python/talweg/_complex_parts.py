"""A complex value in a traced model, kept as two real parts, since formulas have no others.

It knows enough to write a Voigt profile as `wofz((x - c + 1j*g) / s).real`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from talweg._autodiff import Untraceable


def is_complex(value: Any) -> bool:
    return isinstance(value, (ComplexParts, complex))


def _is_zero(part: Any) -> bool:
    return isinstance(part, float) and part == 0


# These two leave out the zeros of a real or an imaginary operand, so that a width which is the
# same for all rows stays so. A unary plus copies a part, which its owner may yet change in place.
def _sum(a: Any, b: Any) -> Any:
    return +b if _is_zero(a) else +a if _is_zero(b) else a + b


def _product(a: Any, b: Any) -> Any:
    return 0.0 if _is_zero(a) or _is_zero(b) else a * b


@dataclass(frozen=True, eq=False)
class ComplexParts:
    """Each part is a Symbol, a number or an array. `trace` is the Trace that they belong to."""

    trace: Any
    real: Any
    imag: Any

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options:
            raise Untraceable
        return apply_to_parts(self.trace, ufunc.__name__, *inputs)

    def __neg__(self) -> "ComplexParts":
        return self * -1.0

    def __add__(self, other: Any) -> "ComplexParts":
        return apply_to_parts(self.trace, "add", self, other)

    def __sub__(self, other: Any) -> "ComplexParts":
        return apply_to_parts(self.trace, "subtract", self, other)

    def __rsub__(self, other: Any) -> "ComplexParts":
        return apply_to_parts(self.trace, "subtract", other, self)

    def __mul__(self, other: Any) -> "ComplexParts":
        return apply_to_parts(self.trace, "multiply", self, other)

    def __truediv__(self, other: Any) -> "ComplexParts":
        return apply_to_parts(self.trace, "divide", self, other)

    __radd__ = __add__
    __rmul__ = __mul__


def _parts(value: Any) -> tuple[Any, Any]:
    return (value.real, value.imag) if is_complex(value) else (value, 0.0)


def apply_to_parts(trace: Any, ufunc: str, *operands: Any) -> ComplexParts:
    """A ufunc that has a complex operand or a complex result."""
    match ufunc, [_parts(operand) for operand in operands]:
        case "add", [(a, b), (c, d)]:
            parts = _sum(a, c), _sum(b, d)
        case "subtract", [(a, b), (c, d)]:
            parts = _sum(a, -c), _sum(b, -d)
        case "multiply", [(a, b), (c, d)]:
            parts = _sum(_product(a, c), -_product(b, d)), _sum(_product(a, d), _product(b, c))
        case "divide", [(a, b), (c, d)] if _is_zero(d):
            parts = a / c, b / c
        case "wofz", [(x, y)]:
            real, imag = "faddeeva_re({0},{1})", "faddeeva_im({0},{1})"
            parts = trace.build(real, [x, y]), trace.build(imag, [x, y])
        case "_lambertw", [(x, y), (branch, _), _] if _is_zero(y) and np.array_equal(branch, 0):
            parts = trace.build("lambertw({0})", [x]), 0.0
        case _:
            raise Untraceable
    return ComplexParts(trace, *parts)
