"""Derivatives: exact for a formula or a function that can be traced, and otherwise adaptive."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from talweg import _core
from talweg._data import Array, floats, quietly
from talweg._options import DIFF, checked, values_by_name
from talweg._traced import diff_at, trace_function

Function = str | Callable[[Any], Any]


def _rows(function: Function, x: Any, order: str, **options: Any) -> Array:
    """The gradient of each output, or the rows of the Hessian."""
    options, second = checked(DIFF, options), order == "hessian"
    if isinstance(function, str):
        if not isinstance(x, Mapping):
            raise ValueError("a formula needs its point as a dict, such as {'x': 1}")
        found = json.loads(_core.diff(function, values_by_name(x, "x"), second, options))[order]
        rows = [found[name] for name in x] if second else [found]
        return np.array([[row[name] for name in x] for row in rows], float)

    point = floats(x, "x")
    formulas = trace_function(function, point) if options.get("scheme") == "exact" else None
    if formulas and (not second or len(formulas) == 1):
        found = [diff_at(formula, point, second, options)[order] for formula in formulas]
        return np.array(
            [list(row.values()) for row in (found[0].values() if second else found)],
            float,
        )
    shaped = quietly(lambda flat: function(flat.reshape(point.shape)[()]))
    slopes = _core.differences(shaped, point.ravel().tolist(), second, options)
    return slopes.reshape(point.size, -1).T


def gradient(
    function: Function, x: Any, *, scheme: str = "exact", step: float | None = None
) -> Array:
    """The gradient, in the shape of `x`. For a formula, `x` is a dict and gives the order.

    `scheme` may also be "forward" or "central", with an optional `step`, or "adaptive".
    """
    rows = _rows(function, x, "gradient", scheme=scheme, step=step)
    if len(rows) != 1:
        raise ValueError("the function must return one number; for several, use jacobian")
    return rows.ravel() if isinstance(x, Mapping) else rows.reshape(np.shape(x))


def derivative(
    function: Function, x: Any, *, scheme: str = "exact", step: float | None = None
) -> Any:
    """The derivative of a function of one variable, at a number or at each of an array of them."""
    if isinstance(x, Mapping) or np.ndim(x) == 0:
        return gradient(function, x, scheme=scheme, step=step).item()
    return np.array(
        [derivative(function, each, scheme=scheme, step=step) for each in floats(x, "x")]
    )


def jacobian(
    function: Function, x: Any, *, scheme: str = "exact", step: float | None = None
) -> Array:
    """A matrix with a row for each output and a column for each variable."""
    return _rows(function, x, "gradient", scheme=scheme, step=step)


def hessian(
    function: Function, x: Any, *, scheme: str = "exact", step: float | None = None
) -> Array:
    """The matrix of second derivatives."""
    return _rows(function, x, "hessian", scheme=scheme, step=step)
