"""A user's residuals and their Jacobian, dense or sparse, as a fit."""

from collections.abc import Callable
from typing import Any

import numpy as np

from talweg import _core
from talweg._autodiff import Recording
from talweg._data import Array, Column, quietly
from talweg._function import UserFunction
from talweg._options import Options
from talweg._problem import Curve, Problem, selecting_rows
from talweg._results import FitResult
from talweg._sparsity import Along, Pattern, SparseRows, differences_at
from talweg._tracing import Tracing
from talweg._variables import Variables


class Residuals:
    """`jac` gives a row for each residual. Without it the function is traced, if it can be."""

    def __init__(self, function: UserFunction, jac: Callable[[Array], Array] | None) -> None:
        self.function, self._jac = function, jac
        self.tracing = Tracing(function, has_jac=jac is not None)
        self.jacobian_calls = 0

    def values(self, x: Array) -> Array:
        return self.function.values(x).ravel()

    def jacobian(self, x: Array, limits: Options | None = None) -> Array:
        if not self.tracing.has_slopes:
            options = {"scheme": "central", **(limits or {})}
            cells = _core.differences(self.values, None, x.tolist(), False, options)
            return cells.reshape(x.size, -1).T
        self.jacobian_calls += 1
        if self._jac:
            rows = self._jac(x)
            if rows.ndim > 2 or (rows.ndim == 2 and rows.shape[1] != x.size) or rows.size % x.size:
                raise ValueError("the Jacobian must have a column for each variable")
            return rows.reshape(-1, x.size)
        return self.tracing.slopes(x, None, Recording.jacobian)

    def solve(self, options: Options) -> FitResult:
        count = _first_values(self.function).size
        return _solve(self.function, self.tracing, lambda: self._fit(count, options))

    def _fit(self, count: int, options: Options) -> FitResult:
        variables = self.function.variables
        has_slopes = self.tracing.has_slopes
        on_rows = selecting_rows(
            count, self.values, (lambda x: self.jacobian(x).T) if has_slopes else None
        )
        curve = Curve(variables.names(), [], "y", True, on_rows)
        return _fit_residuals(curve, variables, count, options, self.tracing)

    def finish(self, result: FitResult, limits: Options) -> tuple[Array, Array]:
        """Gives the result what both of SciPy's functions report, and returns the flat parts."""
        x, rows = result.x, self.jacobian(result.x, limits)
        _add_scipys_parts(result, self, lambda: rows)
        return x, rows


class SparseResiduals:
    """The same with a sparse Jacobian: that of `jac`, or else the entries in `pattern`."""

    def __init__(
        self,
        function: UserFunction,
        jac: UserFunction | None,
        pattern: Any,
        bounds: tuple[Array, Array],
    ) -> None:
        self.function, self._jac, self._bounds = function, jac, bounds
        self.tracing = Tracing(function, has_jac=jac is not None)
        self.jacobian_calls = 0
        start = function.variables.start
        self._shape = (_first_values(function).size, start.size)
        if jac is None:
            self._pattern = Pattern(SparseRows.of(pattern, self._shape, "jac_sparsity"))

    def values(self, x: Array) -> Array:
        return self.function.values(x).ravel()

    def _directions_at(self, x: Array) -> tuple[Along, Array]:
        if self.tracing.is_on:
            return self.tracing.slopes(x, None, lambda recording: recording.along), np.ones(x.size)
        return differences_at(self.values, x, self.function.variables.start, *self._bounds)

    def jacobian(self, x: Array) -> SparseRows:
        self.jacobian_calls += 1
        if self._jac:
            return SparseRows.of(self._jac(x), self._shape, "the Jacobian")
        return self._pattern.jacobian(*self._directions_at(x))

    def solve(self, options: Options) -> FitResult:
        return _solve(self.function, self.tracing, lambda: self._fit(options))

    def _check_pattern(self, x: Array) -> None:
        if not self._jac:
            with np.errstate(all="ignore"):
                self._pattern.check(*self._directions_at(x))

    def _fit(self, options: Options) -> FitResult:
        def linearised(x: Array) -> tuple[Any, ...]:
            with np.errstate(all="ignore"):
                return (self.values(x), *self.jacobian(x)[:3])

        variables = self.function.variables
        self._check_pattern(variables.start)
        curve = Curve(
            variables.names(), [], "y", True, lambda _: (quietly(self.values), linearised), True
        )
        result = _fit_residuals(curve, variables, self._shape[0], options, self.tracing)
        self._check_pattern(result.x)
        return result

    def finish(self, result: FitResult, _limits: Options) -> tuple[Array, SparseRows]:
        x, rows = result.x, self.jacobian(result.x)
        _add_scipys_parts(result, self, rows.to_scipy)
        return x, rows


def _first_values(function: UserFunction) -> Array:
    first = function.values(function.variables.start)
    if not np.isfinite(first).all():
        raise ValueError("Residuals are not finite in the initial point.")
    return first


def _solve(function: UserFunction, tracing: Tracing, fit: Callable[[], FitResult]) -> FitResult:
    start = function.variables.start
    result = tracing.solve(lambda: function.record_checked(start).along(np.ones(start.size)), fit)
    result._note_trace(tracing.stopped_by)
    return result


def _fit_residuals(
    curve: Curve, variables: Variables, count: int, options: Options, tracing: Tracing
) -> FitResult:
    start = dict(zip(curve.parameters, variables.start.tolist(), strict=True))
    problem = Problem(curve, [Column("y", np.zeros(count))], [], options | {"start": start})
    return FitResult(_core.fit(problem), tracing.derivatives, problem, curve.parameters)


def _add_scipys_parts(
    result: FitResult, residuals: Residuals | SparseResiduals, jac: Callable[[], Any]
) -> None:
    result.fun = residuals.values(result.x)
    result.x = residuals.function.variables.shaped(result.x)
    result.nfev, result.njev = residuals.function.calls, residuals.jacobian_calls
    result._add_parts(jac=jac)
