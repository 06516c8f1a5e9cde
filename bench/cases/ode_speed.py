"""Fits of differential equations from one start, against SciPy and against CasADi with CVODES."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.optimize import least_squares

from goals import speedup_cells
from harness import Array, BenchmarkError, Row, median_time, speed_row
from odes.peers import Fit, casadi_fit, scipy_fit
from odes.problems import Problem, draw_problem
from odes.systems import SYSTEMS
from our_package import talweg

TOLERANCES = (1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12)
ACCURACY = 1e-3  # In standard errors, for each parameter.
START_SPREAD = 0.05  # Of each true parameter. From farther off, an oscillator has other minima.


class Reference:
    """The minimum and its standard errors, from SciPy at its tightest."""

    def __init__(self, problem: Problem) -> None:
        model = problem.judge()
        found = least_squares(
            lambda shares: np.ravel(model.curves(shares * problem.truth) - problem.responses),
            np.ones_like(problem.truth),
            jac="3-point",
            diff_step=1e-5,
            ftol=1e-13,
            xtol=1e-10,
            gtol=None,
        )
        variance = 2 * found.cost / (found.fun.size - found.x.size)
        self.parameters = found.x * problem.truth
        variances = variance * np.diag(np.linalg.inv(found.jac.T @ found.jac))
        self.errors = problem.truth * np.sqrt(variances)

    def agrees(self, parameters: Array) -> bool:
        return bool(np.all(np.abs(parameters - self.parameters) <= ACCURACY * self.errors))


def time_peer(make: Callable[[str, float], Fit], methods: list[str], reference: Reference) -> float:
    """With the fastest of its methods, each at the loosest tolerance that is accurate enough."""
    times = []
    for method in methods:
        fits = (make(method, tolerance) for tolerance in TOLERANCES)
        fit = next((fit for fit in fits if reference.agrees(fit())), None)
        if fit is not None:
            times.append(median_time(fit, 3)[0])
    if not times:
        raise BenchmarkError(f"none of {methods} reaches the minimum")
    return min(times)


def time_talweg(problem: Problem, start: Array, reference: Reference) -> float:
    """From the text to the standard errors. With `sigma`, all responses have one scatter."""
    system = problem.system
    fit = partial(talweg.fit, system.formula, problem.table, start=problem.named(start), sigma="1")
    seconds, result = median_time(fit, 21)
    if not (result.converged and reference.agrees(problem.in_order(result.parameters))):
        raise BenchmarkError(f"Talweg misses the minimum of {system.name}")
    return seconds


def run() -> Iterator[Row]:
    random = np.random.default_rng(1)
    speedups: dict[str, list[float]] = {"SciPy": [], "CasADi": []}
    # CVODES would have to be stopped and started again at a switch.
    for system in (system for system in SYSTEMS if system.switch_time is None):
        problem = draw_problem(system, random)
        start = problem.truth * (1 + START_SPREAD * random.choice([-1, 1], len(problem.truth)))
        reference = Reference(problem)
        ours = time_talweg(problem, start, reference)
        of_scipy = ["LSODA"] if system.is_stiff else ["LSODA", "DOP853", "RK45"]
        of_scipy.append("LSODA central")
        of_casadi = ["bdf"] if system.is_stiff else ["bdf", "adams"]
        for peer, make, methods in (("SciPy", scipy_fit, of_scipy), ("CasADi", casadi_fit, of_casadi)):
            theirs = time_peer(partial(make, problem, start), methods, reference)
            speedups[peer].append(theirs / ours)
            yield speed_row(system.name, ours, peer, theirs)
    for peer, goal in (("SciPy", 50), ("CasADi", 3)):
        cells = speedup_cells(statistics.geometric_mean(speedups[peer]), goal)
        yield Row(f"Geometric mean of those {len(speedups[peer])}", "", peer, "", *cells)
