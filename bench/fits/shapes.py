"""Four common curves with generated data. models.hpp has the same four for the C++ peers."""

from types import ModuleType

import numpy as np

from fits.problem import Model, Problem
from harness import Array

X_RANGE = (0.0, 10.0)
NOISE = 0.1

# Each function takes NumPy or JAX's copy of it as `xp`.


def decay(x: Array, *p: float, xp: ModuleType = np) -> Array:
    a, b, c = p
    value: Array = a * xp.exp(-b * x) + c
    return value


def decay_jacobian(x: Array, a: float, b: float, c: float) -> Array:
    rows = np.empty((3, len(x)))
    np.exp(-b * x, out=rows[0])
    np.multiply(-a * x, rows[0], out=rows[1])
    rows[2] = 1
    return rows


def logistic(x: Array, *p: float, xp: ModuleType = np) -> Array:
    a, b, c, d = p
    value: Array = a + (b - a) / (1 + xp.exp(-c * (x - d)))
    return value


def logistic_jacobian(x: Array, a: float, b: float, c: float, d: float) -> Array:
    rows = np.empty((4, len(x)))
    offset = x - d
    np.reciprocal(1 + np.exp(-c * offset), out=rows[1])
    np.subtract(1, rows[1], out=rows[0])
    steepness = (b - a) * rows[0] * rows[1]
    np.multiply(steepness, offset, out=rows[2])
    np.multiply(steepness, -c, out=rows[3])
    return rows


def rational(x: Array, *p: float, xp: ModuleType = np) -> Array:
    a, b, c, d = p
    return (a + b * x) / (1 + x * (c + d * x))


def rational_jacobian(x: Array, a: float, b: float, c: float, d: float) -> Array:
    rows = np.empty((4, len(x)))
    np.reciprocal(1 + x * (c + d * x), out=rows[0])
    np.multiply(x, rows[0], out=rows[1])
    np.multiply((-a - b * x) * rows[0], rows[1], out=rows[2])
    np.multiply(x, rows[2], out=rows[3])
    return rows


def damped_sine(x: Array, *p: float, xp: ModuleType = np) -> Array:
    a, b, c, d = p
    value: Array = a * xp.exp(-b * x) * xp.sin(c * x + d)
    return value


def damped_sine_jacobian(x: Array, a: float, b: float, c: float, d: float) -> Array:
    rows = np.empty((4, len(x)))
    fall, angle = np.exp(-b * x), c * x + d
    np.multiply(fall, np.sin(angle), out=rows[0])
    np.multiply(-a * x, rows[0], out=rows[1])
    np.multiply(a * fall, np.cos(angle), out=rows[3])
    np.multiply(x, rows[3], out=rows[2])
    return rows


DECAY = Model(
    "Decay",
    "y ~ a*exp(-b*x) + c",
    decay,
    decay_jacobian,
    truth={"a": 5.0, "b": 0.7, "c": 1.0},
    start={"a": 4.0, "b": 0.9, "c": 1.2},
)
LOGISTIC = Model(
    "Logistic curve",
    "y ~ a + (b-a)/(1 + exp(-c*(x-d)))",
    logistic,
    logistic_jacobian,
    truth={"a": 1.0, "b": 6.0, "c": 1.5, "d": 5.0},
    start={"a": 1.2, "b": 5.0, "c": 1.1, "d": 4.25},
)
RATIONAL = Model(
    "Rational",
    "y ~ (a + b*x)/(1 + c*x + d*x^2)",
    rational,
    rational_jacobian,
    truth={"a": 1.0, "b": 4.0, "c": 0.5, "d": 0.2},
    start={"a": 1.2, "b": 3.2, "c": 0.6, "d": 0.15},
)
DAMPED_SINE = Model(
    "Damped sine",
    "y ~ a*exp(-b*x)*sin(c*x + d)",
    damped_sine,
    damped_sine_jacobian,
    truth={"a": 3.0, "b": 0.4, "c": 2.0, "d": 0.6},
    start={"a": 2.4, "b": 0.5, "c": 2.2, "d": 0.45},
)
SHAPES = (DECAY, LOGISTIC, RATIONAL, DAMPED_SINE)


def generate(model: Model, rows: int) -> Problem:
    x = np.linspace(*X_RANGE, rows)
    noise = np.random.default_rng(0).normal(scale=NOISE, size=rows)
    return Problem(model, {"x": x, "y": model.function(x, *model.truth.values()) + noise})
