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


def descend(x: Array, y: Array) -> Array:
    a = b = 0.0
    for _ in range(FEW_STEPS):
        residuals = a + b * x - y
        a, b = a - RATE * residuals.mean(), b - RATE * np.mean(residuals * x)
    return np.array([a, b])


def run() -> Iterator[Row]:
    if not ours.has_peer("read_memory"):
        return
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, ROWS)
    y = 1 + 2 * x + random.normal(scale=0.1, size=ROWS)
    data = {"x": x, "y": y}

    mine, short = ours.time_descent_step(
        "y ~ a + b*x", data, {"a": 0, "b": 0}, rate=RATE, steps=(FEW_STEPS, MANY_STEPS), repeats=5
    )
    seconds, answer = ours.time_program("read_memory", data, {}, repeats=101, openmp=True)

    point, total = descend(x, y), x.sum() + y.sum()
    require_close("parameters", [short["parameters"][name] for name in "ab"], point, 1e-10 * point)
    require_close("the sum of the columns", answer["sum"], total, 1e-11 * total)
    task = f"Line, {power_of_ten(ROWS)} rows, one descent step"
    yield within_row(task, mine, "reading both columns", seconds, goal=1.3)
