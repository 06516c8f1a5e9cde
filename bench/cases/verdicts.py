"""Runs from far starts, in which every `converged` is checked in higher precision.

BENCH_SEED=N draws other runs, and BENCH_PROBLEMS=N another number of them.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import mpmath
import numpy as np
from numpy.random import Generator

import ours
from curves.axes import log_uniform
from curves.formula import evaluate
from curves.solvers import start_option
from goals import verdict
from harness import Row
from minima import precise

# Functions of u and v: with minima that are plain, flat or on a curve; with saddles; with none.
OBJECTIVES = [
    "100*(v - u^2)^2 + (1 - u)^2",
    "(u - 1)^4 + (v + 2)^2",
    "(u*v - 1)^2",
    "u^2 + (v^2 - 4)^2",
    "(u^2 + v - 11)^2 + (u + v^2 - 7)^2",
    "(1.5 - u + u*v)^2 + (2.25 - u + u*v^2)^2 + (2.625 - u + u*v^3)^2",
    "sqrt(1 + (u - 3)^2) + log(1 + (v - u)^2)",
    "1 - exp(-(u - 2)^2 - v^2)",
    "u^4 - u^2/1000 + (v - u)^2",
    "sin(u) + cos(v) + (u^2 + v^2)/1000",
    "u/(1 + u^2) + (v - 1)^2",
    "u^3 + (v - 1)^2",
    "u^3 - 3*u*v^2",
    "exp(-u) + (v - 1)^2",
    "exp(-u - v) + (u - v)^2",
    "1/(1 + u^2) + v^2",
    "tanh(u) + (v - 2)^4",
    "(u*v - 1)^2 + u^2",
    "log(1 + exp(-u)) + log(1 + exp(-v))",
    "(u - 1)^2 + v/1000000",
]

# Each is fitted to its own curve with noise, and to that of a model that it nears far out.
MODELS = [
    ("a*exp(-b*x) + c", {"a": 3, "b": 1.2, "c": 1}, "2 - x/2"),
    ("a*x/(b + x)", {"a": 4, "b": 0.7}, "x + x^2/20"),
    ("a*exp(-b*x) + c*exp(-d*x)", {"a": 2, "b": 0.4, "c": 3, "d": 3}, "(1 + 2*x)*exp(-x)"),
    ("a/(1 + exp(-b*(x - c)))", {"a": 5, "b": 3, "c": 1.5}, "exp(x)"),
    ("a*exp(-(x - b)^2/c^2)", {"a": 2, "b": 1.4, "c": 0.6}, "exp(-x) + 0.05"),
    ("a + (b - a)/(1 + (c/x)^d)", {"a": 1, "b": 6, "c": 1.2, "d": 2}, "1 + x^2"),
    ("a*exp(b/(x + c))", {"a": 0.5, "b": 3, "c": 1}, "exp(-x)"),
    ("a*x^b + c", {"a": 2, "b": 0.6, "c": 1}, "log(x)"),
    ("a*exp(b - c*x)", {"a": 2, "b": 0.5, "c": 1}, "1 + 0*x"),
]
MOST_UNKNOWNS = 1000


def run_talweg(arguments: list[str], stdin: str) -> ours.Json:
    """A start at which the formula is not finite is refused, and gets no verdict."""
    command = ours.command_line([*arguments, "--threads", "1"])
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode == 2:
        return {"status": "refused"}
    result: ours.Json = json.loads(done.stdout)
    return result


def far(rng: Generator, value: float) -> float:
    return float(value * log_uniform(rng, 0.01, 100) * rng.choice([1, 1, 1, -1]))


def minimize_once(rng: Generator, objective: str) -> tuple[str, bool, str]:
    """The other unknowns form a chain of springs from u, so that their best is known."""
    others = [f"w{i}" for i in range(round(MOST_UNKNOWNS ** rng.random() ** 2) - 2)]
    chain = zip(["u", *others], others, strict=False)
    springs = "".join(f" + ({b} - {a}/2 - 1)^2" for a, b in chain)
    start = {name: far(rng, 1) if rng.random() < 0.85 else 0.0 for name in "uv"}
    options = start_option(start | dict.fromkeys(others, 0.0))
    result = run_talweg(["minimize", "@-", *options], objective + springs)
    description = f"{objective} among {len(others) + 2} from {start}"
    if result["status"] != "converged":
        return result["status"], True, description
    found = result["parameters"]
    line = np.array([found[name] for name in ["u", *others]])
    is_relaxed = np.allclose(line[1:], line[:-1] / 2 + 1, rtol=1e-5, atol=1e-5)
    point = [found["u"], found["v"]]
    sizes = [max(abs(value), 0.1) for value in point]
    holds = is_relaxed and precise.is_minimum(precise.compiled(objective, "uv"), point, sizes)
    return "converged", holds, f"{description} to {point}"


def fit_once(
    rng: Generator, model: str, truth: dict[str, float], limit: str
) -> tuple[str, bool, str]:
    x = np.linspace(0.2, 3, 12)
    curve = evaluate(model, x, truth) if rng.random() < 0.5 else evaluate(limit, x, {})
    y = rng.normal(curve, log_uniform(rng, 1e-4, 0.05) * np.abs(curve).max())
    rows = list(zip(x.tolist(), y.tolist(), strict=True))
    csv = "x,y\n" + "".join(f"{a!r},{b!r}\n" for a, b in rows)
    # A limit on the steps keeps a search from taking over.
    options = start_option({name: far(rng, value) for name, value in truth.items()})
    arguments = ["fit", "-", f"y ~ {model}", *options, *(["--steps", "10000"] * rng.integers(2))]
    result = run_talweg(arguments, csv)
    if result["status"] != "converged":
        return result["status"], True, ""
    prediction = precise.compiled(model, [*truth, "x"])

    def squares(parameters: Sequence[precise.Number]) -> precise.Number:
        return sum((prediction([*parameters, mpmath.mpf(a)]) - b) ** 2 for a, b in rows)

    point = [result["parameters"][name] for name in truth]
    holds = precise.is_minimum(squares, point, [max(abs(value), 1e-3) for value in point])
    if holds:
        return "converged", True, ""
    path = Path(tempfile.mkstemp(".csv")[1])
    path.write_text(csv)
    return "converged", False, f"talweg {shlex.join(arguments)} < {path} to {point}"


def attempt(number: int) -> tuple[str, bool, str]:
    rng = np.random.default_rng([int(os.environ.get("BENCH_SEED", "0")), number])
    if number % 2 == 0:
        return minimize_once(rng, OBJECTIVES[number // 2 % len(OBJECTIVES)])
    return fit_once(rng, *MODELS[number // 2 % len(MODELS)])


def run() -> Iterator[Row]:
    numbers = range(int(os.environ.get("BENCH_PROBLEMS", "2200")))
    with ProcessPoolExecutor(2) as pool:
        outcomes = list(pool.map(attempt, numbers, chunksize=4))
    false = [description for _, holds, description in outcomes if not holds]
    for description in false:
        print(f"  falsely converged: {description}", file=sys.stderr)
    counts = Counter(status for status, _, _ in outcomes if status != "refused")
    tally = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
    task = f"{counts.total():,} verdicts: {tally}"
    yield Row(task, f"{len(false)} falsely converged", "", "", "", "0", verdict(not false))
