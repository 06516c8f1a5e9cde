"""One NumPy function through the Python package, tracing included, against SciPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import curve_fit

import gauss1
from harness import Row, median_time, require_close, speed_row
from our_package import talweg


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


def run() -> Iterator[Row]:
    yield compare_one_fit(1, "10^6", 3)
    yield compare_one_fit(10_000, "100", 101)
