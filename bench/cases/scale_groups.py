"""What a shared rate costs in many small generated groups, against fewer and against no sharing."""

from collections.abc import Iterator

import numpy as np
import scipy.optimize

import ours
from goals import within_row
from harness import Array, Row, power_of_ten, require_close

MODEL = "y ~ a*exp(-b*x) + c"
X = np.linspace(0, 4.5, 10)
FEW, MANY = 10**4, 10**5


def generate(groups: int) -> Array:
    """A row for each group."""
    random = np.random.default_rng(0)
    heights, floors = random.uniform(2, 5, (groups, 1)), random.uniform(0, 1, (groups, 1))
    return heights * np.exp(-0.7 * X) + floors + random.normal(scale=0.02, size=(groups, X.size))


def best_shared_fit(y: Array) -> tuple[float, float]:
    """The rate and the sum of squares. At a given rate, each group is a linear fit."""

    def rss(rate: float) -> float:
        basis = np.column_stack([np.exp(-rate * X), np.ones(X.size)])
        return float(np.linalg.lstsq(basis, y.T)[1].sum())

    best = scipy.optimize.minimize_scalar(rss, bracket=(0.6, 0.8), tol=1e-10)
    return best.x, best.fun


def time_groups(y: Array, start: dict[str, float], *, share: bool) -> float:
    labels = np.repeat(np.arange(len(y), dtype=float), X.size)
    columns = {"x": np.tile(X, len(y)), "y": y.ravel(), "g": labels}
    options = {"by": "g", "shared": ["b"] if share else []}
    repeats = 3 if start else 1
    seconds, result = ours.time_fit(MODEL, columns, start, repeats=repeats, solver=options)
    ours.require_converged(result)
    rate, rss = best_shared_fit(y)
    if share:
        require_close("the rate", result["parameters"]["b"], rate, result["stderr"]["b"] / 100)
        require_close("the sum of squares", result["rss"], rss, 1e-8 * rss)
    else:
        # A rate of its own takes one of the 8 degrees of freedom that each group has left.
        require_close("the sum of squares", result["rss"], rss * 7 / 8, rss / 100)
    return seconds


def run() -> Iterator[Row]:
    few, many = generate(FEW), generate(MANY)
    for title, start in [("from a start", {"a": 3, "b": 1, "c": 0.5}), ("no start", {})]:
        task = f"{power_of_ten(MANY)} groups of {X.size} rows with a shared rate, {title}"
        shared = time_groups(many, start, share=True)
        fewer = time_groups(few, start, share=True)
        yield within_row(task, shared, f"{power_of_ten(FEW)} groups", fewer, goal=12)
        # Apart and without a start, each group gets a whole search, which takes minutes.
        if start:
            apart = time_groups(many, start, share=False)
            yield within_row(task, shared, "fitting them apart", apart, goal=2)
