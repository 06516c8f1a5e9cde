"""One NumPy function through the Python package, tracing included, against SciPy."""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import curve_fit

import gauss1
import ours
from harness import Array, Row, median_time, require_close, speed_row

sys.path.insert(0, str(ours.BUILD / "python"))
import talweg

PEAK_START = {"height": 4.0, "center": 0.0, "width": 1.2}


def peak(x: Array, height: float, center: float, width: float) -> Array:
    return height * np.exp(-(((x - center) / width) ** 2) / 2)


def peaks(count: int) -> tuple[Array, Array]:
    """Generated series of 100 points, one in each row."""
    random = np.random.default_rng(1)
    x = np.linspace(-5, 5, 100)
    truth = random.uniform([3, -1, 0.7], [6, 1, 1.5], (count, 3))
    return x, np.array([peak(x, *row) for row in truth]) + random.normal(0, 0.1, (count, x.size))


def compare_one_fit(step: int, title: str, repeats: int) -> Row:
    data = gauss1.generate()
    arguments = (
        gauss1.model,
        data["x"][::step].copy(),
        data["y"][::step].copy(),
        gauss1.as_vector(gauss1.START),
    )
    mine, (found, _) = median_time(partial(talweg.curve_fit, *arguments), 3 * repeats)
    theirs, (best, covariance) = median_time(partial(curve_fit, *arguments), repeats)
    require_close("parameters", found, best, 0.01 * np.sqrt(np.diag(covariance)))
    return speed_row(f"Python: Gauss1, {title} rows", mine, "curve_fit", theirs)


def compare_many_fits(count: int) -> Row:
    x, series = peaks(count)
    mine, fits = median_time(lambda: talweg.fit_many(peak, x, series, PEAK_START), 5)
    start = list(PEAK_START.values())
    theirs, best = median_time(
        lambda: np.array([curve_fit(peak, x, y, start)[0] for y in series]), 1
    )
    for index, name in enumerate(PEAK_START):
        require_close(name, fits[name], best[:, index], 0.01 * fits.stderr[name])
    return speed_row(
        f"Python: {count:,} peaks of 100 points", mine, "a loop over curve_fit", theirs
    )


def run() -> Iterator[Row]:
    yield compare_one_fit(1, "10^6", 3)
    yield compare_one_fit(10_000, "100", 101)
    yield compare_many_fits(10_000)
