"""A Python function to minimise, as the core calls it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from talweg._autodiff import Recording, Rounding, Untraceable
from talweg._data import Array, floats
from talweg._function import UserFunction
from talweg._tracing import Tracing

OfVariables = Callable[[Array], Array]
Arguments = tuple[Any, ...] | None


class Callables(NamedTuple):
    """As ScalarFunction in talweg/detail/callable.hpp. The gradient comes after the value."""

    value: OfVariables
    value_and_gradient: OfVariables | None
    hessian: OfVariables | None = None
    is_recorded: bool = False
    smoothed: Callable[[Array, float], OfVariables | None] | None = None
    rows: int = 0
    on_rows: Callable[[NDArray[Any]], "Callables"] | None = None


def dense(matrix: Any, what: str) -> Array:
    """SciPy also takes a sparse matrix or a linear operator."""
    is_lazy = hasattr(matrix, "toarray") or hasattr(matrix, "matvec")
    return floats(matrix @ np.eye(matrix.shape[1]) if is_lazy else matrix, what)


class Objective:
    """`jac` is the gradient, or True if the function returns it after its value, or None."""

    def __init__(
        self, function: UserFunction, jac: UserFunction | bool | None, hess: UserFunction | None
    ) -> None:
        self.function, self._jac, self._hess = function, jac, hess
        self.tracing = Tracing(function, has_jac=bool(jac))
        self.gradient_calls = 0
        self._first: tuple[Array, Array] | None = None

    def first_slopes(self, start: Array, *, in_batches: bool) -> Array:
        """Batches are random in any case, so then the function may be too, as under dropout."""
        record = self.function.record_first if in_batches else self.function.record_checked
        found = record(start).value_and_gradient()
        self._first = start, found
        return found[1:] if np.isfinite(found[0]) else np.empty(0)  # The core refuses that start.

    def callables(self, *, in_batches: bool = False) -> Callables:
        whole = self._on(None)._replace(hessian=self.hessian if self._hess else None)
        if whole.is_recorded:
            whole = whole._replace(smoothed=self._smoothed)
        if not in_batches:
            return whole
        rows = next((len(arg) for arg in self.function.args if getattr(arg, "ndim", 0) > 0), 0)
        if rows == 0:
            raise ValueError("batch needs arrays of rows in args, as in args=(X, y)")
        return whole._replace(rows=rows, on_rows=partial(self._on_rows, rows))

    def _on(self, args: Arguments) -> Callables:
        return Callables(
            partial(self._value, args=args),
            partial(self._value_and_gradient, args=args) if self.tracing.has_slopes else None,
            is_recorded=self.tracing.is_on,
        )

    def _on_rows(self, count: int, rows: NDArray[Any]) -> Callables:
        def batch(arg: Any) -> Any:
            if isinstance(arg, list) and len(arg) == count:
                return [arg[row] for row in rows]
            has_rows = getattr(arg, "ndim", 0) > 0 and len(arg) == count
            return getattr(arg, "iloc", arg)[rows] if has_rows else arg

        return self._on(tuple(map(batch, self.function.args)))

    def _value(self, x: Array, args: Arguments) -> Array:
        if self._jac is True:
            return self._value_and_gradient(x, args)[:1]
        return self.function.values(x, args)

    def _value_and_gradient(self, x: Array, args: Arguments) -> Array:
        self.gradient_calls += 1
        if self._jac is True:
            value, slopes = self.function(x, args)
        elif self._jac:
            value, slopes = self.function(x, args), self._jac(x, args)
        else:
            return self._recorded(x, args)
        if np.size(value) != 1:
            raise ValueError("the function must return one number")
        flat = self.function.variables.flattened(slopes, "the gradient")
        return np.concatenate([floats(value, "the function's result"), flat], axis=None)

    def _recorded(self, x: Array, args: Arguments) -> Array:
        if self._first and args is None and np.array_equal(x, self._first[0]):
            return self._first[1]
        return self.tracing.slopes(x, args, Recording.value_and_gradient)

    def _smoothed(self, near: Array, width: float) -> OfVariables | None:
        """The value and gradient with the kinks rounded off. It only suggests points, so where it
        fails it is merely not a number."""
        rounding = Rounding(width)

        def value_and_gradient(x: Array) -> Array:
            try:
                return self.function.record(x, rounding=rounding).value_and_gradient()
            except Untraceable:
                return np.full(1 + x.size, np.nan)

        value_and_gradient(near)
        return value_and_gradient if rounding.has_kinks else None

    def hessian(self, x: Array) -> Array:
        assert self._hess is not None
        return dense(self._hess(x), "the Hessian")

    @property
    def has_hessian(self) -> bool:
        return self._hess is not None

    @property
    def hessian_calls(self) -> int:
        return self._hess.calls if self._hess else 0
