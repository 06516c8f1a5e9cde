"""How often differential equations are fitted with no start, and what the misses are."""

import os
import statistics
from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.optimize import least_squares

from goals import verdict
from harness import Array, Row, milliseconds
from odes.problems import Problem, draw_problem
from odes.systems import SYSTEMS
from our_package import talweg

PROBLEMS_OF_EACH = 12
SEED = int(os.environ.get("TALWEG_BENCH_SEED", "20270102"))
SAME_FIT = 1e-6  # In the logarithm of the sum of squares.
FALSE_MINIMUM = "false minimum"


def loss(problem: Problem, parameters: Array) -> float:
    """What a fit minimises when each response has an unknown scatter, by SciPy's solution."""
    residuals = problem.judge().curves(parameters) - problem.responses
    return float(np.mean(np.log(np.sum(residuals**2, axis=1))))


def descended(problem: Problem, start: Array) -> Array:
    """Where SciPy goes from there, with the scatters that the start has."""
    model = problem.judge()
    scatters = np.linalg.norm(model.curves(start) - problem.responses, axis=1, keepdims=True)

    def residuals(shares: Array) -> Array:
        return np.ravel((model.curves(shares * start) - problem.responses) / scatters)

    found = least_squares(residuals, np.ones_like(start), diff_step=1e-6, max_nfev=20)
    return np.asarray(found.x * start)


def outcome(problem: Problem) -> tuple[str, float]:
    """How the fit with no start ended, and its seconds."""
    formula = problem.system.formula
    result = talweg.fit(formula, problem.table)
    seconds = sum(result.seconds.values())
    if not result.converged:
        return "honest failure", seconds
    found = problem.in_order(result.parameters)
    from_truth = talweg.fit(formula, problem.table, start=problem.named(problem.truth))
    best = min(loss(problem, problem.in_order(from_truth.parameters)), loss(problem, problem.truth))
    if loss(problem, found) <= best + SAME_FIT:
        return "solved", seconds
    is_minimum = loss(problem, descended(problem, found)) >= loss(problem, found) - SAME_FIT
    return "local minimum" if is_minimum else FALSE_MINIMUM, seconds


def run() -> Iterator[Row]:
    random = np.random.default_rng(SEED)
    total: Counter[str] = Counter()
    for system in SYSTEMS:
        ends = [outcome(draw_problem(system, random)) for _ in range(PROBLEMS_OF_EACH)]
        counts = Counter(end for end, _ in ends)
        total += counts
        time = milliseconds(statistics.median(seconds for _, seconds in ends))
        yield Row(system.name, time, "", "", ", ".join(f"{n} {end}" for end, n in counts.items()))
    share = total["solved"] / total.total()
    yield Row(
        f"All {total.total()}",
        "",
        "",
        "",
        f"{share:.1%} solved, {total[FALSE_MINIMUM]} false minima",
        "95%, and none",
        verdict(share >= 0.95 and total[FALSE_MINIMUM] == 0),
    )
