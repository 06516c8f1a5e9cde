"""What leaving out the starting values costs on a million generated rows in memory."""

from collections.abc import Iterator

import numpy as np

import gauss1
import ours
from curves.formula import evaluate
from harness import Array, BenchmarkError, Row, require_close

ROWS = 1_000_000
MOST_EXTRA_SECONDS = 1.0

# Name: the expression, the range of x, the noise and the true parameters.
CURVES: dict[str, tuple[str, tuple[float, float], float, dict[str, float]]] = {
    "Decay": ("a*exp(-k*x) + c", (0, 2e-3), 0.2, {"a": 5, "k": 2500, "c": 1}),
    "Logistic curve": (
        "top/(1 + exp(-r*(x - m)))",
        (1.70e9, 1.71e9),
        500.0,
        {"top": 2e4, "r": 1.5e-6, "m": 1.704e9},
    ),
    "Sine, 30 cycles": ("a*sin(w*x + p) + c", (0, 100), 1.0, {"a": 2, "w": 1.9, "p": 1, "c": 5}),
    "Sine, 5,000 cycles": ("a*sin(w*x + p) + c", (0, 100), 1.0, {"a": 2, "w": 314, "p": 1, "c": 5}),
    "Peak on 0.1% of the rows": (
        "a*exp(-((x - m)/s)^2) + c",
        (400, 800),
        0.2,
        {"a": 3, "m": 656.3, "s": 0.1, "c": 1},
    ),
}


def compare(name: str, formula: str, data: dict[str, Array], start: dict[str, float]) -> Row:
    aided_seconds, aided = ours.time_fit(formula, data, start, repeats=3)
    seconds, unaided = ours.time_fit(formula, data, {}, repeats=3)
    for kind, result in (("a good start", aided), ("no start", unaided)):
        if result["status"] != "converged":
            raise BenchmarkError(f"with {kind}, {result['status']}: {result['message']}")
    # Parameters may differ by a symmetry, such as swapped peaks, so the curves are compared.
    expression = formula.removeprefix("y ~ ")
    first, second = (evaluate(expression, data["x"], fit["parameters"]) for fit in (aided, unaided))
    noise = np.sqrt(aided["rss"] / len(first))
    require_close("sum of squares", unaided["rss"], aided["rss"], 1e-8 * aided["rss"])
    require_close("curves", np.linalg.norm(first - second), 0, 0.1 * noise)

    extra = seconds - aided_seconds
    if extra > MOST_EXTRA_SECONDS:
        raise BenchmarkError(f"no start costs {extra:.2f} s more")
    return Row(
        f"{name}, 10^6 rows, no start",
        f"{seconds * 1e3:,.0f} ms",
        "Talweg, good start",
        f"{aided_seconds * 1e3:,.0f} ms",
        f"{extra:+.2f} s",
    )


def problems() -> Iterator[tuple[str, str, dict[str, Array], dict[str, float]]]:
    yield "Gauss1", gauss1.FORMULA, gauss1.generate(), gauss1.START
    for name, (expression, ends, noise, truth) in CURVES.items():
        x = np.linspace(*ends, ROWS)
        y = evaluate(expression, x, truth) + np.random.default_rng(0).normal(0, noise, ROWS)
        yield name, f"y ~ {expression}", {"x": x, "y": y}, truth


def run() -> Iterator[Row]:
    failures = []
    for name, formula, data, start in problems():
        try:
            yield compare(name, formula, data, start)
        except BenchmarkError as error:
            failures.append(f"\n  {name}: {error}")
    if failures:
        raise BenchmarkError("".join(failures))
