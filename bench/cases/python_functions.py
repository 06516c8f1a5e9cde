"""The local problems as Python functions: traced, opaque and noisy, against SciPy."""

import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from statistics import geometric_mean
from typing import Any

import numpy as np
from scipy import optimize

from harness import Array, Row
from minima import local_problems
from minima.problem import Problem
from our_package import talweg

MOST_CALLS = 50_000
# With noise, a run has solved its problem if it is within this many times the noise.
NOISES_ALLOWED = 100

Function = Callable[[Array], Any]
NAMES = {name: getattr(np, name) for name in ("exp", "log", "sin", "cos", "sqrt", "tanh", "pi")}
NAMES["max"] = lambda *values: reduce(np.maximum, values)


@dataclass
class Outcome:
    solved: bool
    claimed: bool
    calls: int


def function_of(problem: Problem) -> Function:
    code = compile(problem.formula.replace("^", "**"), problem.name, "eval")
    return lambda x: eval(code, NAMES | dict(zip(problem.start, x, strict=True)))


def attempt(problem: Problem, noise: float, method: str | None, *, is_opaque: bool) -> Outcome:
    """By Talweg, unless one of SciPy's methods is named."""
    exact, calls = function_of(problem), 0
    # As a share of the minimum, or of the scale that the problem's tolerance implies.
    size = noise * max(abs(problem.minimum), 1e6 * problem.tolerance)

    def called(x: Array) -> Any:  # noqa: ANN401
        nonlocal calls
        calls += 1
        if not is_opaque:
            return exact(x)
        return float(exact(np.asarray(x, float))) + size * (zlib.crc32(x.tobytes()) / 2**31 - 1)

    start, bounds = (
        np.array([*problem.start.values()], float),
        problem.box if problem.bounds else None,
    )
    with np.errstate(all="ignore"):
        if method:
            options = {"maxfun" if method == "L-BFGS-B" else "maxfev": MOST_CALLS}
            result = optimize.minimize(called, start, method=method, bounds=bounds, options=options)
        else:
            result = talweg.minimize(called, start, bounds=bounds, calls=MOST_CALLS)
        is_near = exact(result.x) - problem.minimum <= max(problem.tolerance, NOISES_ALLOWED * size)
    return Outcome(bool(is_near and result.success), bool(result.success), calls)


def summary(outcomes: list[Outcome]) -> str:
    false = sum(outcome.claimed and not outcome.solved for outcome in outcomes)
    return f"{sum(outcome.solved for outcome in outcomes)} solved, {false} false claims"


def compare(task: str, noise: float, method: str, *, is_opaque: bool) -> Row:
    problems = local_problems.PROBLEMS
    ours = [attempt(problem, noise, None, is_opaque=is_opaque) for problem in problems]
    theirs = [attempt(problem, noise, method, is_opaque=is_opaque) for problem in problems]
    for problem, outcome in zip(problems, ours, strict=True):
        if not outcome.solved:
            print(f"  {task}: {problem.name}{', falsely' * outcome.claimed}", file=sys.stderr)
    ratios = [a.calls / b.calls for a, b in zip(ours, theirs, strict=True) if a.solved and b.solved]
    calls = f"{geometric_mean(ratios):.2f}x the calls, at worst {max(ratios):.0f}x"
    return Row(f"{len(problems)} functions, {task}", summary(ours), method, summary(theirs), calls)


def run() -> Iterator[Row]:
    yield compare("traced", 0, "L-BFGS-B", is_opaque=False)
    yield compare("opaque", 0, "L-BFGS-B", is_opaque=True)
    for noise in (1e-8, 1e-4):
        yield compare(f"noise {noise:g}", noise, "Nelder-Mead", is_opaque=True)
