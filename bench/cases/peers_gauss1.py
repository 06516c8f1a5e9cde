"""A whole fit of Gauss1 to a million generated rows in memory, against curve_fit and Ceres."""

from collections.abc import Iterator
from functools import partial

from scipy.optimize import curve_fit

import gauss1
import ours
from fits import peers
from fits.accuracy import SLACKS, time_to_accuracy
from fits.problem import GAUSS1, Problem
from goals import faster_row
from harness import CORES, Row, median_time

TASK = "Gauss1, 10^6 rows, whole fit"


def run() -> Iterator[Row]:
    problem = Problem(GAUSS1, gauss1.generate())
    mine = problem.time_ours(repeats=21)

    call = partial(curve_fit, gauss1.model, problem.x, problem.y, problem.start)
    seconds, (found, _) = median_time(call, repeats=5)
    problem.minimum.require("the parameters of curve_fit", found)
    yield faster_row(TASK, mine, "curve_fit, default call", seconds, goal=80)

    tuned = [("curve_fit, analytic Jacobian", peers.analytic_curve_fit(problem), 80)]
    if ours.has_peer("fit_ceres"):
        tuned.append(("Ceres, automatic derivatives", peers.ceres(problem, CORES), 25))
    for peer, timer, goal in tuned:
        timing = time_to_accuracy(peer, timer, problem.minimum, SLACKS, repeats=5)
        yield faster_row(TASK, mine, peer, timing.seconds, goal=goal)
