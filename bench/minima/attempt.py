"""One solver's run on one problem, measured alike for Talweg and the peers."""

import json
import math
import subprocess
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import ours
from harness import Array, BenchmarkError
from minima.problem import Problem
from minima.symbolic import functions_of


@dataclass(frozen=True)
class Attempt:
    problem: Problem
    point: Array
    claimed: bool  # The solver reported success.
    evaluations: int
    hessians: int
    seconds: float

    @property
    def excess(self) -> float:
        """How far above the minimum the point lies, by one function for all solvers."""
        functions = functions_of(self.problem.formula, tuple(self.problem.start))
        return functions.value(self.point) - self.problem.minimum

    @property
    def solved(self) -> bool:
        low, high = np.transpose(self.problem.box)
        inside = np.all((low <= self.point) & (self.point <= high))
        return bool(inside) and self.excess <= self.problem.tolerance


class Task:
    """A problem as a peer sees it. Successive calls at one point count as one evaluation."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.start = np.array(list(problem.start.values()), dtype=float)
        self.box = problem.box
        self.bounded = bool(problem.bounds)
        self.seed = seed
        self.evaluations = 0
        self.hessians = 0
        self._functions = functions_of(problem.formula, tuple(problem.start))
        self._last = b""

    def _count(self, x: Array) -> None:
        point = x.tobytes()
        self.evaluations += point != self._last
        self._last = point

    def value(self, x: Array) -> float:
        self._count(x)
        return self._functions.value(x)

    def gradient(self, x: Array) -> Array:
        self._count(x)
        return self._functions.gradient(x)

    def hessian(self, x: Array) -> Array:
        self._count(x)
        self.hessians += 1
        return self._functions.hessian(x)


# Returns the final point, and whether the solver reported success.
Peer = Callable[[Task], tuple[Array, bool]]


def run_peer(peer: Peer, problem: Problem, seed: int = 0) -> Attempt:
    task = Task(problem, seed)
    with warnings.catch_warnings(action="ignore"):
        begin = time.perf_counter()
        point, claimed = peer(task)
        seconds = time.perf_counter() - begin
    return Attempt(problem, point, claimed, task.evaluations, task.hessians, seconds)


def talweg_options(problem: Problem) -> list[str]:
    def limit(value: float) -> str:
        return str(value) if math.isfinite(value) else ""

    options = ["--start", ",".join(f"{name}={value}" for name, value in problem.start.items())]
    if problem.bounds:
        limits = (f"{name}={limit(a)}:{limit(b)}" for name, (a, b) in problem.bounds.items())
        options += ["--bounds", ",".join(limits)]
    return options


def run_talweg(problem: Problem, *extra: str) -> Attempt:
    command = [str(ours.BUILD / "talweg"), "minimize", problem.formula, "--json"]
    command += [*talweg_options(problem), *extra]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise BenchmarkError(f"{problem.name}: exit code {done.returncode}: {done.stderr.strip()}")
    result = json.loads(done.stdout)
    return Attempt(
        problem,
        np.array([result["parameters"][name] for name in problem.start], dtype=float),
        result["status"] == "converged",
        result["evaluations"],
        result["hessian_evaluations"],
        result["seconds"]["solve"],
    )
