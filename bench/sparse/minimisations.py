"""Sparse problems of any size, each as a formula and as CasADi's expression."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, isqrt

import casadi
import numpy as np

from harness import Array


@dataclass(frozen=True)
class Minimisation:
    name: str
    formula: Callable[[int], str]
    expression: Callable[[casadi.SX], casadi.SX]  # Of a column of symbols.
    start: float
    low: float = -inf


def membrane_formula(n: int) -> str:
    """A square grid with a nonlinear restoring force, held at zero along two edges."""
    side = isqrt(n)
    return (
        f"m = {side}; sum(i = 1:m, (x[i,1]^2 + x[1,i]^2)/2)"
        " + sum(i = 1:m, sum(j = 2:m, ((x[i,j] - x[i,j-1])^2 + (x[j,i] - x[j-1,i])^2)/2))"
        " + sum(i = 1:m, sum(j = 1:m, (exp(x[i,j]) - 10*x[i,j])/m^2))"
    )


def membrane(x: casadi.SX) -> casadi.SX:
    side = isqrt(x.numel())
    grid = casadi.reshape(x, side, side)
    edges = casadi.sumsqr(grid[:, 0]) + casadi.sumsqr(grid[0, :])
    bends = casadi.sumsqr(grid[1:, :] - grid[:-1, :]) + casadi.sumsqr(grid[:, 1:] - grid[:, :-1])
    return (edges + bends) / 2 + casadi.sum1(casadi.exp(x) - 10 * x) / side**2


def wave(x: casadi.SX) -> Array:
    return np.sin(0.01 * np.arange(1, x.numel() + 1))


PROBLEMS = [
    Minimisation(
        "Chained Rosenbrock",
        lambda n: f"sum(i = 2:{n}, 100*(x[i] - x[i-1]^2)^2 + (1 - x[i])^2)",
        lambda x: 100 * casadi.sumsqr(x[1:] - x[:-1] ** 2) + casadi.sumsqr(1 - x[1:]),
        start=2,
    ),
    Minimisation(
        "Arrowhead quartic",
        lambda n: f"sum(i = 1:{n - 1}, (x[i]^2 + x[{n}]^2)^2 - 4*x[i] + 3)",
        lambda x: casadi.sum1((x[:-1] ** 2 + x[-1] ** 2) ** 2 - 4 * x[:-1] + 3),
        start=1,
    ),
    Minimisation(
        "Smoothing that keeps edges",
        lambda n: (
            f"sum(i = 1:{n}, (x[i] - sin(0.01*i) - 0.3*sin(7*i))^2)"
            f" + sum(i = 2:{n}, sqrt(0.01 + (x[i] - x[i-1])^2))"
        ),
        lambda x: (
            casadi.sumsqr(x - wave(x) - 0.3 * np.sin(7.0 * np.arange(1, x.numel() + 1)))
            + casadi.sum1(casadi.sqrt(0.01 + (x[1:] - x[:-1]) ** 2))
        ),
        start=0,
    ),
    Minimisation(
        "A string over a floor, with bounds",
        lambda n: f"sum(i = 1:{n}, (x[i] - sin(0.01*i))^2) + sum(i = 2:{n}, 50*(x[i] - x[i-1])^2)",
        lambda x: casadi.sumsqr(x - wave(x)) + 50 * casadi.sumsqr(x[1:] - x[:-1]),
        start=1,
        low=0,
    ),
    Minimisation("Membrane", membrane_formula, membrane, start=0),
]
