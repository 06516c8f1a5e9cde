"""Generated data for NIST's Gauss1 model: a decay and two peaks, with eight parameters."""

from collections.abc import Callable
from typing import Any

import numpy as np

from harness import Array

ROWS = 1_000_000
NOISE = 2.5
FORMULA = "y ~ b1*exp(-b2*x) + b3*exp(-(x-b4)^2/b5^2) + b6*exp(-(x-b7)^2/b8^2)"

# The first start and the certified values of Gauss1 in NIST's Statistical Reference Datasets.
START = {
    "b1": 97.0,
    "b2": 0.009,
    "b3": 100.0,
    "b4": 65.0,
    "b5": 20.0,
    "b6": 70.0,
    "b7": 178.0,
    "b8": 16.5,
}
TRUTH = {
    "b1": 9.8778210871e01,
    "b2": 1.0497276517e-02,
    "b3": 1.0048990633e02,
    "b4": 6.7481111276e01,
    "b5": 2.3129773360e01,
    "b6": 7.1994503004e01,
    "b7": 1.7899805021e02,
    "b8": 1.8389389025e01,
}


def model(x: Array, *b: float, exp: Callable[[Any], Array] = np.exp) -> Array:
    """FORMULA for NumPy or, given its `exp`, for JAX."""
    b1, b2, b3, b4, b5, b6, b7, b8 = b
    first = exp(-(((x - b4) / b5) ** 2))
    second = exp(-(((x - b7) / b8) ** 2))
    return b1 * exp(-b2 * x) + b3 * first + b6 * second


def jacobian(x: Array, *b: float) -> Array:
    """One row per parameter: the layout that MINPACK uses without transposing."""
    rows = np.empty((len(b), len(x)))
    rows[0] = np.exp(-b[1] * x)
    rows[1] = -b[0] * x * rows[0]
    for first in (2, 5):
        height, centre, width = b[first : first + 3]
        z = (x - centre) / width
        rows[first] = np.exp(-z * z)
        rows[first + 1] = 2 * height / width * z * rows[first]
        rows[first + 2] = z * rows[first + 1]
    return rows


def generate(rows: int = ROWS, seed: int = 0) -> dict[str, Array]:
    """The columns x and y, the same on every call."""
    x = np.linspace(1.0, 250.0, rows)
    noise = np.random.default_rng(seed).normal(scale=NOISE, size=rows)
    return {"x": x, "y": model(x, *TRUTH.values()) + noise}


def as_vector(parameters: dict[str, float]) -> Array:
    """Named values in the order that `model` takes them."""
    return np.array([parameters[name] for name in START], dtype=float)
