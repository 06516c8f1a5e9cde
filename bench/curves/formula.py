"""Evaluates the right side of a Talweg model with NumPy."""

from collections.abc import Mapping
from functools import cache
from types import CodeType

import numpy as np
from scipy import special

from harness import Array

FUNCTIONS = {
    **{name: getattr(np, name) for name in ("abs", "cos", "exp", "log", "sin", "sqrt", "tanh")},
    "erf": special.erf,
    "erfc": special.erfc,
    "max": np.maximum,
    "pi": np.pi,
    "sigmoid": special.expit,
    "where": np.where,
}


@cache
def _compiled(expression: str) -> CodeType:
    return compile(expression.replace("^", "**").replace("if(", "where("), expression, "eval")


def evaluate(expression: str, x: Array, parameters: Mapping[str, float]) -> Array:
    """Overflow and invalid operations give infinity and NaN without a warning."""
    values = {name: np.float64(value) for name, value in parameters.items()}
    with np.errstate(all="ignore"):
        return np.asarray(eval(_compiled(expression), {**FUNCTIONS, "x": x, **values}), dtype=float)
