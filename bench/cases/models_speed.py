"""An unbinned fit against iminuit and Voigt peaks against lmfit, each from the same start."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce

import numpy as np

from fits.accuracy import ALLOWED_ERRORS, SLACKS, time_to_accuracy
from goals import faster_row
from harness import Array, Row, median_time, power_of_ten
from models import lmfit_peer, minuit_peer
from models.answers import Answer, Gaps, our_answer, require_agreement
from models.lmfit_peer import lmfit
from models.studies import EVENTS, Columns, Values
from our_package import talweg

EVENT_COUNT, SPECTRUM_ROWS = 1_000_000, 10_000
EVENTS_START = {"r": 1.2, "m": 4.9, "s": 0.36, "tau": 3.2}
# MIGRAD stops when it expects to gain less than a thousandth of its tolerance.
MIGRAD_TOLERANCES = (100, 10, 1, 0.1, 0.01, 0.001)

VOIGT_NAMES = ("amplitude", "center", "sigma", "gamma")
VOIGTS = [
    (30, 15, 1.2, 0.8),
    (55, 32, 1.5, 1.0),
    (25, 39, 1.0, 0.7),
    (70, 62, 2.0, 1.5),
    (40, 83, 1.4, 1.1),
]

ALLOWED = Gaps(ALLOWED_ERRORS, 0.01, 1e-3)
REPEATS = 5


def race(
    model: str,
    columns: Columns,
    start: Values,
    peer: str,
    solve: Callable[[float], Answer],
    tolerances: Sequence[float],
) -> tuple[float, float]:
    """Our seconds and the peer's. The peer at its last tolerance gives the reference answer."""
    reference = solve(tolerances[-1])
    seconds, result = median_time(partial(talweg.fit, model, columns, start), 3 * REPEATS)
    require_agreement(our_answer(result), reference, ALLOWED)

    def timer(tolerance: float, repeats: int) -> tuple[float, Array]:
        taken, answer = median_time(partial(solve, tolerance), repeats)
        return taken, answer.minimum(start).parameters

    timing = time_to_accuracy(peer, timer, reference.minimum(start), tolerances, REPEATS)
    return seconds, timing.seconds


def unbinned() -> Row:
    columns = EVENTS.draw(np.random.default_rng(0), EVENT_COUNT, EVENTS.truth)
    log_likelihood = partial(minuit_peer.events_log_likelihood, columns["y"])

    def solve(tolerance: float) -> Answer:
        # Strategy 0 leaves the only Hessian to HESSE.
        return minuit_peer.maximise(log_likelihood, EVENTS_START, tolerance=tolerance, strategy=0)

    ours, theirs = race(EVENTS.model, columns, EVENTS_START, "iminuit", solve, MIGRAD_TOLERANCES)
    task = f"A peak on an exponential, {power_of_ten(EVENT_COUNT)} events"
    return faster_row(task, ours, "iminuit", theirs, goal=10)


def by_name(peaks: Sequence[Sequence[float]]) -> Values:
    return {
        f"p{i}_{name}": value
        for i, peak in enumerate(peaks)
        for name, value in zip(VOIGT_NAMES, peak, strict=True)
    }


def voigt_peaks() -> Row:
    prefixes = [f"p{i}_" for i in range(len(VOIGTS))]
    calls = (f"voigt(x, {', '.join(p + name for name in VOIGT_NAMES)})" for p in prefixes)
    formula = f"y ~ {' + '.join(calls)}"
    model = reduce(operator.add, (lmfit.models.VoigtModel(prefix=p) for p in prefixes))
    x = np.linspace(0, 100, SPECTRUM_ROWS)
    mean = model.eval(lmfit_peer.free_parameters(model, by_name(VOIGTS)), x=x)
    y = np.random.default_rng(0).normal(mean, 0.1)
    start = by_name([(0.8 * area, at + 0.3, 1.2 * s, 0.8 * g) for area, at, s, g in VOIGTS])
    parameters = lmfit_peer.free_parameters(model, start)

    def solve(slack: float) -> Answer:
        return lmfit_peer.fit(model, parameters, x, y, ftol=slack / SPECTRUM_ROWS)

    ours, theirs = race(formula, {"x": x, "y": y}, start, "lmfit", solve, SLACKS)
    task = f"Five Voigt peaks, {power_of_ten(SPECTRUM_ROWS)} rows"
    return faster_row(task, ours, "lmfit", theirs, goal=20)


def run() -> Iterator[Row]:
    yield unbinned()
    yield voigt_peaks()
