"""Turns a problem's formula into Python functions for the peers, with derivatives from SymPy."""

import math
from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np
import sympy  # type: ignore[import-not-found]

from harness import Array


def _function(name: str, derivative: Callable[..., object]) -> Callable[..., Any]:
    """A SymPy function whose derivative by argument i, from 1, is derivative(i, *arguments)."""
    rule = {"fdiff": lambda self, i=1: derivative(i, *self.args)}
    return type(name, (sympy.Function,), rule)


# SymPy's own Abs and Max are slow, and their second derivatives hold Dirac deltas. These follow
# Talweg at a kink: abs has slope 0, and max follows its first argument.
_step = _function("step", lambda i, a: sympy.S.Zero)
_size = _function("size", lambda i, a: _step(a) - _step(-a))
_larger = _function("larger", lambda i, a, b: _step(a - b) if i == 1 else 1 - _step(a - b))
_SYMBOLIC = {
    "abs": _size,
    "max": lambda *terms: reduce(_larger, terms),
    "min": lambda *terms: -reduce(_larger, (-term for term in terms)),
}
# With NumPy's sqrt, the slope at 0 is infinite instead of an exception.
_NUMERIC = {"step": lambda a: float(a >= 0), "size": abs, "larger": max, "sqrt": np.sqrt}


def _compile(symbols: Sequence[object], expression: object) -> Callable[..., Any]:
    """Plain floats and the math module are faster than NumPy on formulas of this size."""
    function: Callable[..., Any] = sympy.lambdify(
        symbols, expression, [_NUMERIC, "math"], cse=True, docstring_limit=0
    )
    return function


class Functions:
    """A formula's value and derivatives. A point with no value gives infinity."""

    def __init__(self, formula: str, names: Sequence[str]) -> None:
        self._symbols = sympy.symbols(list(names))
        known = _SYMBOLIC | dict(zip(names, self._symbols, strict=True))
        expression = sympy.sympify(formula, known)
        self._slopes = [expression.diff(symbol) for symbol in self._symbols]
        # The value comes straight from the text, so that SymPy cannot change its rounding.
        source = f"lambda {', '.join(names)}: {formula.replace('^', '**')}"
        self._value = eval(source, dict(vars(math)))
        self._gradient = _compile(self._symbols, self._slopes)
        self._hessian: Callable[..., Any] | None = None

    def prepare_hessian(self) -> None:
        if self._hessian is None:
            entries = [slope.diff(symbol) for slope in self._slopes for symbol in self._symbols]
            self._hessian = _compile(self._symbols, entries)

    def value(self, x: Array) -> float:
        try:
            return float(self._value(*x.tolist()))
        except (ArithmeticError, ValueError):
            return math.inf

    def gradient(self, x: Array) -> Array:
        return _evaluate(self._gradient, x, len(x))

    def hessian(self, x: Array) -> Array:
        assert self._hessian is not None, "call prepare_hessian first"
        return _evaluate(self._hessian, x, len(x) ** 2).reshape(len(x), len(x))


def _evaluate(function: Callable[..., Any], x: Array, size: int) -> Array:
    try:
        return np.array(function(*x.tolist()), dtype=float)
    except (ArithmeticError, ValueError):
        return np.full(size, math.nan)


@cache
def functions_of(formula: str, names: tuple[str, ...]) -> Functions:
    return Functions(formula, names)
