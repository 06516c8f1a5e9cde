"""Four curves at three sizes of generated data, each against whichever peer is fastest there."""

import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import ours
from fits import optimistix_peer, peers, shapes
from fits.accuracy import SLACKS, Timer, Timing, time_to_accuracy
from fits.problem import Model, Problem
from goals import faster_row, speedup_cells
from harness import CORES, Row, power_of_ten

SMALL, MEDIUM, LARGE = 10**3, 10**5, 10**7
OUR_REPEATS = {SMALL: 5001, MEDIUM: 501, LARGE: 11}
PEER_REPEATS = {SMALL: 1001, MEDIUM: 21, LARGE: 1}

# A peer this many times slower than the best at the medium size sits out the large one.
HOPELESS = 3

# The ways to run one peer on a problem, by what they add to its name. The fastest counts.
Setups = Callable[[Problem], dict[str, Timer]]


def only(peer: Callable[[Problem], Timer]) -> Setups:
    return lambda problem: {"": peer(problem)}


def by_threads(peer: Callable[[Problem, int], Timer]) -> Setups:
    """One thread can beat several until the problem is large."""

    def setups(problem: Problem) -> dict[str, Timer]:
        counts = {CORES} if len(problem.x) == LARGE else {1, CORES}
        return {f", threads {count}": peer(problem, count) for count in sorted(counts)}

    return setups


def installed_peers() -> dict[str, Setups]:
    found: dict[str, Setups] = {
        "curve_fit": only(peers.analytic_curve_fit),
        "Optimistix LM": only(partial(optimistix_peer.compiled, method="LevenbergMarquardt")),
        "Optimistix GN": only(partial(optimistix_peer.compiled, method="GaussNewton")),
    }
    if ours.has_peer("fit_ceres"):
        found["Ceres"] = by_threads(peers.ceres)
    if ours.has_peer("fit_gsl"):
        found["GSL multifit"] = by_threads(partial(peers.gsl, large=False))
        found["GSL multilarge"] = by_threads(partial(peers.gsl, large=True))
        found["GSL multilarge, dogleg"] = by_threads(partial(peers.gsl, large=True, dogleg=True))
    return found


def race(problem: Problem, field: dict[str, Setups], loosest: dict[str, float]) -> list[Timing]:
    """Each peer's best time, fastest first. `loosest` may shorten a peer's search for its slack."""
    repeats = PEER_REPEATS[len(problem.x)]

    def best_of(peer: str) -> Timing:
        slacks = [slack for slack in SLACKS if slack <= loosest.get(peer, SLACKS[0])]
        best = min(
            time_to_accuracy(peer + setup, timer, problem.minimum, slacks, repeats)
            for setup, timer in field[peer](problem).items()
        )
        return replace(best, peer=peer)

    return sorted(map(best_of, field))


def compare(model: Model, field: dict[str, Setups]) -> Iterator[tuple[str, float, Timing]]:
    """For each size: the task, our seconds and the fastest peer."""
    loosest: dict[str, float] = {}
    for rows in (SMALL, MEDIUM, LARGE):
        problem = shapes.generate(model, rows)
        mine = problem.time_ours(OUR_REPEATS[rows])
        timings = race(problem, field, loosest)
        yield f"{model.name}, {power_of_ten(rows)} rows", mine, timings[0]

        if rows == MEDIUM:
            close = [each for each in timings if each.seconds <= HOPELESS * timings[0].seconds]
            skipped = "; ".join(each.peer for each in timings[len(close) :]) or "none"
            print(f"    Skipping, as over {HOPELESS}x slower: {skipped}", file=sys.stderr)
            field = {each.peer: field[each.peer] for each in close}
            # The slack that suffices grows as the square root of the rows.
            loosest = {each.peer: 1.01 * (LARGE / MEDIUM) ** 0.5 * each.tolerance for each in close}


def run() -> Iterator[Row]:
    field = installed_peers()
    speedups = []
    for model in shapes.SHAPES:
        for task, mine, best in compare(model, field):
            speedups.append(best.seconds / mine)
            yield faster_row(task, mine, f"{best.peer} (the fastest)", best.seconds, goal=5)
    cells = speedup_cells(statistics.geometric_mean(speedups), goal=15)
    yield Row(f"Geometric mean of those {len(speedups)}", "", "the fastest of each", "", *cells)
