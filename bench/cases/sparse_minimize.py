"""Sparse minimisations against Ipopt with exact Hessians."""

import statistics
from collections.abc import Iterator
from functools import partial
from math import isfinite
from typing import Any

import casadi

from goals import speedup_cells
from harness import BenchmarkError, Row, median_time, require_close, speed_row
from our_package import talweg
from sparse.minimisations import PROBLEMS, Minimisation

SIZES = (32**2, 100**2, 316**2)  # Squares, for the membrane.
TOLERANCES = (1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-12)
ACCURACY = 1e-8  # Of the minimum, or of 1 if that is larger.


def minimize(problem: Minimisation, size: int) -> talweg.Result:
    bounds = {"x": (problem.low, None)} if isfinite(problem.low) else None
    result = talweg.minimize(problem.formula(size), {"x": problem.start}, bounds=bounds)
    if not result.converged:
        raise BenchmarkError(f"{problem.name} in {size} variables ended as {result.status}")
    return result


def time_ipopt(problem: Minimisation, size: int, least: float) -> float:
    """At the loosest tolerance that is accurate enough. Building its derivatives is not timed."""
    x = casadi.SX.sym("x", size)
    nlp = {"x": x, "f": problem.expression(x)}
    allowed = ACCURACY * max(1, abs(least))
    derivatives: dict[str, Any] = {}
    for tolerance in TOLERANCES:
        ipopt = {"tol": tolerance, "print_level": 0, "sb": "yes", "mu_strategy": "adaptive"}
        ipopt |= {"bound_relax_factor": 0}
        solver = casadi.nlpsol(
            "ipopt", "ipopt", nlp, {"print_time": False, "ipopt": ipopt, **derivatives}
        )
        derivatives = {"hess_lag": solver.get_function("nlp_hess_l")}
        solve = partial(solver, x0=problem.start, lbx=problem.low)
        found = float(solve()["f"])
        if found <= least + allowed:
            require_close(f"the minimum of {problem.name}", least, found, allowed)
            return median_time(solve, 3)[0]
    raise BenchmarkError(f"Ipopt did not reach our minimum of {problem.name}")


def run() -> Iterator[Row]:
    speedups = []
    for problem in PROBLEMS:
        for size in SIZES:
            results = [minimize(problem, size) for _ in range(5)]
            seconds = statistics.median(sum(result.seconds.values()) for result in results)
            theirs = time_ipopt(problem, size, results[0].objective)
            speedups.append(theirs / seconds)
            yield speed_row(f"{problem.name}, {size:,} variables", seconds, "Ipopt", theirs)
    cells = speedup_cells(statistics.geometric_mean(speedups), 3)
    yield Row(f"Geometric mean of those {len(speedups)}", "", "Ipopt", "", *cells)
