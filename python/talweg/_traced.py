"""Models turned into formulas, and checked against the real thing. No trace is ever reused."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from talweg import _core
from talweg._data import Array, Column, floats
from talweg._trace import Symbol, Trace, agree, attempt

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
    index: Any = None,
) -> TracedModel | None:
    """None if the function cannot be traced, or leaves a parameter unused.

    `index` is that of a series which the function gets in place of an array.
    """
    trace = Trace(next(iter(predictors.values())).shape, index)
    columns = [Symbol(trace, f"`{name}`", is_array=True, is_data=True) for name in predictors]
    # Brackets keep `e` from being Euler's number, and `ab` from looking like a slip for a*b.
    plain = {name for name in names if len(name) == 1} - {"e"}
    parameters = [Symbol(trace, f" {name} " if name in plain else f"({name})") for name in names]
    text = attempt(lambda: trace.text(call(columns, parameters)))
    if text is None or not all(parameter.text in text for parameter in parameters):
        return None
    if not all(np.isfinite(values).all() for values in trace.captured.values()):
        return None
    return TracedModel(call, predictors, names, text, trace.captured)
