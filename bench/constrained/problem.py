"""A problem in Talweg's words, and the same problem in CasADi's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any

import casadi


@dataclass(frozen=True)
class Program:
    """The arguments of CasADi's `nlpsol`, and those of the solver that it returns."""

    nlp: dict[str, casadi.SX]
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Problem:
    name: str
    objective: str
    constraints: Sequence[str]
    start: Mapping[str, float]
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)


def program_of(problem: Problem) -> Program:
    """For a problem without indices, whose text is then also Python."""
    symbols = {name: casadi.SX.sym(name) for name in problem.start}

    def expression(text: str) -> casadi.SX:
        return eval(text.replace("^", "**"), vars(casadi) | symbols)

    limits = {"<=": (-inf, 0), ">=": (0, inf), "==": (0, 0)}
    relations = [re.split("(<=|>=|==)", constraint) for constraint in problem.constraints]
    differences = [expression(left) - expression(right) for left, _, right in relations]
    bounds = [problem.bounds.get(name, (-inf, inf)) for name in symbols]
    nlp = {
        "x": casadi.vertcat(*symbols.values()),
        "f": expression(problem.objective),
        "g": casadi.vertcat(*differences),
    }
    arguments = {
        "x0": list(problem.start.values()),
        "lbx": [low for low, _ in bounds],
        "ubx": [high for _, high in bounds],
        "lbg": [limits[sign][0] for _, sign, _ in relations],
        "ubg": [limits[sign][1] for _, sign, _ in relations],
    }
    return Program(nlp, arguments)
