"""A gradient-descent step on a line through generated rows, against merely reading the rows."""

from collections.abc import Iterator

import numpy as np

import ours
from goals import within_row
from harness import Array, Row, power_of_ten, require_close

ROWS = 10**7

# So slow that no run ends before its step limit.
RATE = 1e-3
FEW_STEPS, MANY_STEPS = 10, 110
START = {"a": 0.5, "b": 0.5}


def descend(x: Array, y: Array, steps: int) -> Array:
    a, b = START.values()
    for _ in range(steps):
        residuals = a + b * x - y
        a, b = a - RATE * residuals.mean(), b - RATE * np.mean(residuals * x)
    return np.array([a, b])


def check_descent(result: ours.Json, x: Array, y: Array, steps: int) -> None:
    point = descend(x, y, steps)
    require_close(
        "parameters", [result["parameters"][name] for name in START], point, 1e-10 * point
    )


def run() -> Iterator[Row]:
    if not ours.has_peer("read_memory"):
        return
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, ROWS)
    y = 1 + 2 * x + random.normal(scale=0.1, size=ROWS)
    data = {"x": x, "y": y}
    task = f"Line, {power_of_ten(ROWS)} rows"

    reading, answer = ours.time_program("read_memory", data, {}, repeats=101, openmp=True)
    total = x.sum() + y.sum()
    require_close("the sum of the columns", answer["sum"], total, 1e-11 * total)

    mine, short = ours.time_descent_step(
        "y ~ a + b*x", data, START, rate=RATE, steps=(FEW_STEPS, MANY_STEPS), repeats=5
    )
    check_descent(short, x, y, FEW_STEPS)
    yield within_row(f"{task}, one descent step", mine, "reading both columns", reading, goal=1.3)
