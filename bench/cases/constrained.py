"""Minima under constraints against Ipopt with exact Hessians."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import casadi

from constrained.control import CONTROLS
from constrained.problem import Problem, Program, program_of
from constrained.small import PROBLEMS
from goals import faster_row, speedup_cells
from harness import BenchmarkError, Row, median_time, speed_row
from our_package import talweg

TIMES = 3334  # With three variables at each.
TOLERANCES = (1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-12)
ACCURACY = 1e-8  # Of the minimum, and of each constraint.


def time_talweg(problem: Problem, repeats: int) -> tuple[float, float]:
    """The seconds for the whole call from Python, and the minimum."""
    solve = partial(talweg.minimize, bounds=problem.bounds, constraints=problem.constraints)
    seconds, result = median_time(partial(solve, problem.objective, problem.start), repeats)
    if not result.converged:
        raise BenchmarkError(f"{problem.name} ended as {result.status}")
    return seconds, result.objective


def ipopt_for(program: Program, strategy: str, tolerance: float) -> Callable[[], Any]:
    """Builds the derivatives, and returns the call that solves."""
    ipopt = {"tol": tolerance, "constr_viol_tol": ACCURACY, "mu_strategy": strategy}
    ipopt |= {"print_level": 0, "sb": "yes", "bound_relax_factor": 0}
    options = {"print_time": False, "calc_lam_p": False, "ipopt": ipopt}
    solver = casadi.nlpsol("ipopt", "ipopt", program.nlp, options)
    return partial(solver, **{key: casadi.DM(value) for key, value in program.arguments.items()})


def time_ipopt(name: str, program: Program, least: float, repeats: int) -> float:
    """With the faster of its barrier strategies, at the loosest tolerance that is accurate enough.

    Building its derivatives is not timed.
    """
    times = []
    for strategy in ("monotone", "adaptive"):
        for tolerance in TOLERANCES:
            solve = ipopt_for(program, strategy, tolerance)
            if abs(float(solve()["f"]) - least) <= ACCURACY * abs(least):
                times.append(median_time(solve, repeats)[0])
                break
    if not times:
        raise BenchmarkError(f"Ipopt and Talweg differ on the minimum of {name}")
    return min(times)


def run() -> Iterator[Row]:
    speedups = []
    for problem in PROBLEMS:
        ours, least = time_talweg(problem, repeats=21)
        theirs = time_ipopt(problem.name, program_of(problem), least, repeats=21)
        speedups.append(theirs / ours)
        yield speed_row(problem.name, ours, "Ipopt", theirs)
    cells = speedup_cells(statistics.geometric_mean(speedups), 5)
    yield Row(f"Geometric mean of those {len(speedups)}", "", "Ipopt", "", *cells)

    for control in CONTROLS:
        problem = control.problem(TIMES)
        ours, least = time_talweg(problem, repeats=9)
        program = control.program(TIMES)
        theirs = time_ipopt(problem.name, program, least, repeats=9)
        yield faster_row(problem.name, ours, "Ipopt", theirs, goal=1)
        building = median_time(partial(ipopt_for, program, "adaptive", ACCURACY), 3)[0]
        yield speed_row("The same", ours, "Ipopt, with building its derivatives", theirs + building)
