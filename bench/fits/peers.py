"""SciPy, Ceres and GSL as timers. The tolerance that a timer takes is one of accuracy.SLACKS."""

from functools import partial

import numpy as np
from scipy.optimize import curve_fit

import ours
from fits.accuracy import Timer
from fits.problem import Problem
from harness import Array, median_time


def analytic_curve_fit(problem: Problem) -> Timer:
    model, x, y = problem.model, problem.x, problem.y
    options = {"jac": model.jacobian, "col_deriv": True, "check_finite": False}
    fit = partial(curve_fit, model.function, x, y, problem.start, **options)

    def timer(slack: float, repeats: int) -> tuple[float, Array]:
        return median_time(lambda: fit(ftol=slack / len(x))[0], repeats)

    return timer


def _native(program: str, problem: Problem, *, openmp: bool, **setup: object) -> Timer:
    """The program built from peers/PROGRAM.cpp."""
    job = {"model": problem.model.name, "start": problem.start.tolist(), **setup}

    def timer(slack: float, repeats: int) -> tuple[float, Array]:
        stopping = {"tolerance": slack / len(problem.x)}
        seconds, answer = ours.time_program(
            program, problem.columns, job | stopping, repeats=repeats, openmp=openmp
        )
        return seconds, np.array(answer["parameters"], dtype=float)

    return timer


def ceres(problem: Problem, threads: int) -> Timer:
    return _native("fit_ceres", problem, openmp=False, threads=threads)


def gsl(problem: Problem, threads: int, *, large: bool, dogleg: bool = False) -> Timer:
    return _native("fit_gsl", problem, openmp=True, threads=threads, large=large, dogleg=dogleg)
