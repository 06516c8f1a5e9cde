"""The fits that are compared on a problem: Talweg's and SciPy's, with and without the truth."""

import json
import math
import subprocess
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit, least_squares

import ours
from curves.formula import evaluate
from curves.problem import Problem
from harness import Array

COMMAND = ours.BUILD / "talweg"
TIME_LIMIT = 60


@dataclass(frozen=True)
class Attempt:
    rss: float
    status: str
    seconds: float


def start_option(start: Mapping[str, float]) -> list[str]:
    values = ",".join(f"{name}={float(value)!r}" for name, value in start.items())
    return ["--start", values] if start else []


def run_fit(
    csv: Path, formula: str, options: list[str], score: Callable[[ours.Json], float]
) -> Attempt:
    """A crash, a refusal or a run past the time limit is a miss, not an error."""
    command = [str(COMMAND), "fit", str(csv), formula, "--json", "--threads", "1"]
    try:
        done = subprocess.run(
            [*command, *options], capture_output=True, text=True, check=False, timeout=TIME_LIMIT
        )
    except subprocess.TimeoutExpired:
        return Attempt(math.inf, "timed out", TIME_LIMIT)
    if done.returncode not in (0, 1):
        return Attempt(math.inf, f"exit code {done.returncode}", 0.0)
    result = json.loads(done.stdout)
    return Attempt(score(result), result["status"], result["seconds"]["solve"])


def rss_of(problem: Problem, result: ours.Json) -> float:
    found = result["parameters"]
    return math.inf if None in found.values() else problem.rss(found)


def talweg(problem: Problem, csv: Path, start: Mapping[str, float]) -> Attempt:
    return run_fit(csv, problem.formula, start_option(start), partial(rss_of, problem))


def default_curve_fit(problem: Problem) -> Attempt:
    """With no p0, curve_fit begins with every parameter at 1."""

    def named(values: Array | tuple[float, ...]) -> dict[str, float]:
        return dict(zip(problem.truth, values, strict=True))

    def model(x: Array, *values: float) -> Array:
        return evaluate(problem.family.expression, x, named(values))

    begin = time.perf_counter()
    try:
        with warnings.catch_warnings(action="ignore"):
            found, _ = curve_fit(model, problem.x, problem.y, np.ones(len(problem.truth)))
    except RuntimeError:
        return Attempt(math.inf, "failed", time.perf_counter() - begin)
    return Attempt(problem.rss(named(found)), "converged", time.perf_counter() - begin)


def scipy_rss_from_truth(problem: Problem) -> float:
    """least_squares works on rescaled offsets from the truth, so that units cannot hinder it."""
    truth = np.array(list(problem.truth.values()))
    spread = float(np.linalg.norm(problem.y - problem.y.mean()))

    def named(values: Array) -> dict[str, float]:
        return dict(zip(problem.truth, values, strict=True))

    def residuals(values: Array) -> Array:
        return problem.residuals(named(values)) / spread

    relative_step = 1e-10
    moves = [residuals(truth + step) - residuals(truth) for step in np.diag(relative_step * truth)]
    sensitivity = np.linalg.norm(moves, axis=1) / relative_step
    scales = np.abs(truth) / np.maximum(sensitivity, 1)
    with np.errstate(all="ignore"):
        found = least_squares(
            lambda offsets: residuals(truth + scales * offsets),
            np.zeros(len(truth)),
            jac="3-point",
            ftol=1e-14,
            xtol=1e-14,
            gtol=1e-14,
            max_nfev=200,
        )
    return problem.rss(named(truth + scales * found.x))
