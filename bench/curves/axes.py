"""Random values of x: where they lie, in which unit and how they are spaced."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from harness import Array

Axis = Callable[[Generator, int], Array]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _unit(rng: Generator) -> float:
    return log_uniform(rng, 1e-9, 1e9) if rng.random() < 0.7 else log_uniform(rng, 1, 100)


def _fractions(rng: Generator, rows: int) -> Array:
    """Ascending from 0 to 1: even, jittered or at random."""
    even = np.arange(rows, dtype=float)
    spacings = [even, even, even + rng.uniform(-0.4, 0.4, rows), np.sort(rng.random(rows))]
    chosen = spacings[rng.integers(len(spacings))]
    return np.asarray((chosen - chosen[0]) / (chosen[-1] - chosen[0]))


def from_zero(rng: Generator, rows: int) -> Array:
    return _unit(rng) * _fractions(rng, rows)


def irregular(rng: Generator, rows: int) -> Array:
    return _unit(rng) * np.sort(rng.random(rows))


def positive(rng: Generator, rows: int) -> Array:
    return _unit(rng) * (_fractions(rng, rows) + log_uniform(rng, 0.005, 0.1))


def logarithmic(rng: Generator, rows: int) -> Array:
    return _unit(rng) * 10 ** (rng.uniform(2, 5) * _fractions(rng, rows))


def doses(rng: Generator, rows: int) -> Array:
    """Logarithmic, after a control at zero."""
    return np.concatenate([[0.0], logarithmic(rng, rows - 1)])


def temperatures(rng: Generator, rows: int) -> Array:
    return rng.uniform(200, 900) * (1 + rng.uniform(0.15, 0.8) * _fractions(rng, rows))


def anywhere(rng: Generator, rows: int) -> Array:
    """For models with a shift: calendar years, Unix time, around zero, or away from it."""
    unit = _unit(rng)
    origins_and_spans: list[tuple[float, float]] = [
        (int(rng.integers(1850, 2000)), rng.uniform(10, 120)),
        (rng.uniform(1.2e9, 1.8e9), log_uniform(rng, 600, 3e7)),
        (0, unit),
        (-unit * rng.random(), unit),
        (unit * log_uniform(rng, 0.1, 100), unit),
    ]
    origin, span = origins_and_spans[rng.integers(len(origins_and_spans))]
    return np.asarray(origin + span * _fractions(rng, rows))
