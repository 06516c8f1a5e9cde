"""Models turned into formulas, and checked against the real thing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from talweg import _core
from talweg._compiled import compiled
from talweg._data import Array, Column, floats
from talweg._trace import Symbol, Trace, attempt

CHECKED_ROWS = 2000


@dataclass
class TracedModel:
    """`call(predictors, parameters)` as a formula in the predictors' and the parameters' names."""

    call: Callable[[Sequence[Any], Sequence[Any]], Any]
    predictors: dict[str, Array]
    names: list[str]
    formula: str
    captured: dict[str, Array]
    columns: list[Column] = field(init=False)

    def __post_init__(self) -> None:
        arrays = self.predictors | self.captured
        self.columns = [Column(name, floats(values.ravel())) for name, values in arrays.items()]

    def matches(self, *points: Sequence[float]) -> bool:
        """Whether the function gives the formula's values at these parameters."""
        return bool(attempt(self._on_some_rows()._agrees_at, points))

    def _on_some_rows(self) -> "TracedModel":
        """A traced function works element by element, so a spread of the rows stands for all."""
        first = next(iter(self.predictors.values()))
        if first.size < CHECKED_ROWS or self.captured or first.ndim > 1:
            return self
        rows = slice(None, None, 1 + first.size // CHECKED_ROWS)
        return replace(self, predictors={k: array[rows] for k, array in self.predictors.items()})

    def _agrees_at(self, points: Sequence[Sequence[float]]) -> bool:
        formula, predictors = compiled(self.formula), list(self.predictors.values())
        for point in points:
            real = self.call(predictors, list(map(np.float64, point)))
            if not formula.agrees_at(self.columns, self.names, point, floats(real)):
                return False
        return True


def trace_model(
    call: Callable[[Sequence[Any], Sequence[Any]], Any],
    predictors: dict[str, Array],
    names: list[str],
    response: str,
    index: Any = None,
) -> TracedModel | None:
    """None if the function cannot be traced, or leaves a parameter unused.

    `index` is that of a series which the function gets in place of an array.
    """
    trace = Trace(next(iter(predictors.values())).shape, index)
    columns = [Symbol(trace, f"`{name}`", is_array=True, is_data=True) for name in predictors]
    # Brackets keep `e` from being Euler's number, and `ab` from looking like a slip for a*b.
    spellings = [f" {name} " if len(name) == 1 and name != "e" else f"({name})" for name in names]
    parameters = [Symbol(trace, spelling) for spelling in spellings]
    text = attempt(lambda: trace.text(call(columns, parameters)))
    if text is None or not all(map(text.__contains__, spellings)):
        return None
    if not all(map(_core.all_finite, trace.captured.values())):
        return None
    return TracedModel(call, predictors, names, f"`{response}` ~ {text}", trace.captured)
