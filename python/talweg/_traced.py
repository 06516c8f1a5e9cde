"""Functions turned into formulas, and checked against the real thing. No trace is ever reused."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from talweg import _core
from talweg._data import Array, Column, floats
from talweg._options import Options, values_by_name
from talweg._trace import Symbol, Trace, agree, attempt

MOST_VARIABLES = 2000
CHECKED_ROWS = 2000


@dataclass
class TracedModel:
    """`call(predictors, parameters)` as a formula in the predictors' and the parameters' names."""

    call: Callable[[Sequence[Any], Sequence[Any]], Any]
    predictors: dict[str, Array]
    names: list[str]
    expression: str
    captured: dict[str, Array]

    def columns(self, rows: slice = slice(None)) -> list[Column]:
        arrays = self.predictors | self.captured
        return [Column(name, floats(values.ravel()[rows])) for name, values in arrays.items()]

    def matches(self, *points: Sequence[float]) -> bool:
        """Whether the function gives the formula's values at these parameters.

        A traced function works element by element, so a spread of the rows stands for all.
        """
        arrays = list(self.predictors.values())
        whole = bool(self.captured) or arrays[0].ndim > 1
        rows = slice(None, None, 1 if whole else 1 + arrays[0].size // CHECKED_ROWS)

        def compare() -> bool:
            traced = _core.evaluate(
                f"response~{self.expression}", self.columns(rows), self.names, points
            )
            return all(
                agree(values, self.call([array[rows] for array in arrays], list(np.array(point))))
                for point, values in zip(points, traced.reshape(len(points), -1), strict=True)
            )

        return bool(attempt(compare))


def trace_model(
    call: Callable[[Sequence[Any], Sequence[Any]], Any],
    predictors: dict[str, Array],
    names: list[str],
) -> TracedModel | None:
    """None if the function cannot be traced, or leaves a parameter unused."""
    trace = Trace(next(iter(predictors.values())).shape)
    columns = [Symbol(trace, f"`{name}`") for name in predictors]
    # Brackets keep `e` from being Euler's number, and `ab` from looking like a slip for a*b.
    plain = {name for name in names if len(name) == 1} - {"e"}
    parameters = [Symbol(trace, f" {name} " if name in plain else f"({name})") for name in names]
    text = attempt(lambda: trace.text(call(columns, parameters)))
    if text is None or not all(parameter.text in text for parameter in parameters):
        return None
    if not all(np.isfinite(values).all() for values in trace.captured.values()):
        return None
    return TracedModel(call, predictors, names, text, trace.captured)


def variable_names(x: Array) -> list[str]:
    return [f"x{index}" for index in range(x.size)]


def trace_function(function: Callable[[Any], Any], x: Array) -> list[str] | None:
    """A formula in x0, x1, ... for each output, if they agree with the function at x."""
    if not 0 < x.size <= MOST_VARIABLES:
        return None
    trace = Trace()
    symbols = np.empty(x.size, object)
    symbols[:] = [Symbol(trace, name) for name in variable_names(x)]
    # Every variable is named first, so that all are there, and in order.
    prefix = f"0*({'+'.join(variable_names(x))})+"

    def run() -> list[str]:
        result = function(symbols.reshape(x.shape) if x.ndim else symbols[0])
        outputs = [result] if isinstance(result, Symbol) else np.array(result, object).ravel()
        return [prefix + trace.text(output) for output in outputs]

    formulas: list[str] | None = attempt(run)
    return formulas if formulas and formulas_match(formulas, function, x) else None


def diff_at(formula: str, x: Array, hessian: bool, options: Options) -> dict[str, Any]:
    at = values_by_name(dict(zip(variable_names(x), x.ravel(), strict=True)), "x")
    result: dict[str, Any] = json.loads(_core.diff(formula, at, hessian, options))
    return result


def formulas_match(
    formulas: list[str], function: Callable[[Any], Any], x: Array, size: float = 0
) -> bool:
    """`size` is that of the values met before: near a minimum of zero, only rounding is left."""

    def compare() -> bool:
        real = np.ravel(function(x.copy()[()]))
        traced = [diff_at(formula, x, False, {})["value"] for formula in formulas]
        return agree([*traced, size], [*real, size])

    return bool(attempt(compare))
