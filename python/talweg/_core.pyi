from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[np.float64]
_Columns: TypeAlias = Sequence[tuple[str, _Array | None, Sequence[str], bool]]
_Words: TypeAlias = Sequence[tuple[str, str]]
_Function: TypeAlias = Callable[[_Array], _Array]
_Callback: TypeAlias = Callable[[int, float, _Array], bool | None] | None
_Numbers: TypeAlias = Sequence[float]

version: str

class Weighting:
    def __init__(self, sigma: _Array, loss: str, scale: float, /) -> None: ...

def fit(
    formula: str, columns: _Columns, paths: list[str], words: _Words, callback: _Callback, /
) -> dict[str, str]: ...
def fit_curve(formula: str, columns: _Columns, words: _Words, /) -> dict[str, Any]: ...
def fit_many(
    formula: str,
    predictors: _Columns,
    response: str,
    values: _Array,
    starts: Mapping[str, _Array],
    words: _Words,
    /,
) -> dict[str, Any]: ...
def minimize(formula: str, words: _Words, callback: _Callback, /) -> dict[str, str]: ...
def diff(formula: str, words: _Words, /) -> str: ...
def predict(
    model: str, columns: _Columns, paths: list[str], words: _Words, /
) -> dict[str, _Array]: ...
def evaluate(
    formula: str, columns: _Columns, names: list[str], points: Sequence[_Numbers], /
) -> _Array: ...
def load(path: str, /) -> str: ...
def write_file(path: str, text: str, /) -> None: ...
def minimize_function(
    value: _Function,
    gradient: _Function | None,
    start: _Numbers,
    lower: _Numbers,
    upper: _Numbers,
    words: _Words,
    callback: _Callback,
    /,
) -> dict[str, str]: ...
def least_squares(
    residuals: _Function,
    jacobian: _Function | None,
    weighting: Weighting,
    start: _Numbers,
    lower: _Numbers,
    upper: _Numbers,
    words: _Words,
    callback: _Callback,
    /,
) -> dict[str, str]: ...
def linearise(
    residuals: _Function,
    jacobian: _Function | None,
    weighting: Weighting,
    x: _Numbers,
    lower: _Numbers,
    upper: _Numbers,
    absolute: bool,
    /,
) -> dict[str, Any]: ...
def differences(function: _Function, x: _Numbers, words: _Words, /) -> _Array: ...
