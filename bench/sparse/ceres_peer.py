"""Ceres at its fastest on a sparse problem, stopped at the first step that is accurate enough."""

import statistics
from collections.abc import Iterable

import ours
from harness import CORES, BenchmarkError, require_close
from ours import Json

# A sum of squares this many variances above the least is 1% of a standard error from it.
SLACK = 1e-4
MOST_STEPS = 25
RADII = (1e4, 1e8, 1e16)  # Of the first trust region: Ceres's default, and up to Gauss-Newton's.


def fastest(job: Json, setups: Iterable[Json], our_rss: float) -> tuple[float, str]:
    """The seconds and the name of the best setup. The residuals have a variance of 1."""

    def solve(setup: Json, steps: int, repeats: int) -> Json:
        settings = {"setup": setup, "steps": steps, "repeats": repeats, "threads": CORES}
        return ours.run_program("sparse_ceres", job | settings)

    timings = []
    for setup in (each | {"radius": radius} for each in setups for radius in RADII):
        sums = solve(setup, MOST_STEPS, 0)["rss_by_step"]
        enough = [step for step, rss in enumerate(sums) if rss <= our_rss + SLACK]
        if enough:
            require_close("the sum of squares", our_rss, min(sums), SLACK)
            seconds = statistics.median(solve(setup, enough[0], 5)["seconds"])
            timings.append((seconds, f"Ceres, {setup['solver']}, {enough[0]} steps"))
    if not timings:
        raise BenchmarkError("Ceres did not reach our sum of squares")
    return min(timings)
