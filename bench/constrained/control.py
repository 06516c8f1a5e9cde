"""Optimal control by the trapezoidal rule, of a position x and a velocity v by a force u."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

import casadi

from constrained.problem import Problem, Program

DURATION = 10


@dataclass(frozen=True)
class Control:
    """From x = 1 at rest, with the least integral of x^2 + v^2 + u^2."""

    name: str
    formula: str  # Of the acceleration.
    acceleration: Callable[[casadi.SX, casadi.SX, casadi.SX], casadi.SX]
    most_force: float
    least_velocity: float = -inf

    def problem(self, times: int) -> Problem:
        return Problem(
            f"{self.name}, {3 * times:,} variables",
            f"n = {times}; h = {DURATION}/(n - 1); a(x, v, u) = {self.formula};"
            " h*sum(i = 1:n, x[i]^2 + v[i]^2 + u[i]^2)",
            [
                "x[1] == 1; v[1] == 0",
                "x[i+1] == x[i] + h*(v[i] + v[i+1])/2 for i = 1:n-1",
                "v[i+1] == v[i] + h*(a(x[i], v[i], u[i]) + a(x[i+1], v[i+1], u[i+1]))/2"
                " for i = 1:n-1",
            ],
            dict.fromkeys("xvu", 0),
            {"u": (-self.most_force, self.most_force), "v": (self.least_velocity, inf)},
        )

    def program(self, times: int) -> Program:
        x, v, u = (casadi.SX.sym(name, times) for name in "xvu")
        h = DURATION / (times - 1)
        a = self.acceleration(x, v, u)
        equations = casadi.vertcat(
            x[0] - 1,
            v[0],
            x[1:] - x[:-1] - h * (v[1:] + v[:-1]) / 2,
            v[1:] - v[:-1] - h * (a[1:] + a[:-1]) / 2,
        )
        variables = casadi.vertcat(x, v, u)
        nlp = {"x": variables, "f": h * casadi.sumsqr(variables), "g": equations}
        low = [-inf] * times + [self.least_velocity] * times + [-self.most_force] * times
        high = [inf] * (2 * times) + [self.most_force] * times
        return Program(nlp, {"x0": 0, "lbx": low, "ubx": high, "lbg": 0, "ubg": 0})


CONTROLS = [
    Control("Pendulum", "u - sin(x)", lambda x, v, u: u - casadi.sin(x), most_force=0.3),
    Control(
        "Van der Pol oscillator with a speed limit",
        "u + (1 - x^2)*v - x",
        lambda x, v, u: u + (1 - x**2) * v - x,
        most_force=1,
        least_velocity=-0.35,
    ),
]
