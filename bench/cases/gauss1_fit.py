"""A whole fit of Gauss1 to a million generated rows in memory, against SciPy's curve_fit."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import curve_fit

import gauss1
import ours
from harness import Array, BenchmarkError, Row, median_time, require_close, speed_row


def jacobian(x: Array, *b: float) -> Array:
    """One row per parameter: the layout that MINPACK uses without transposing."""
    rows = np.empty((len(b), len(x)))
    rows[0] = np.exp(-b[1] * x)
    rows[1] = -b[0] * x * rows[0]
    for first in (2, 5):
        height, centre, width = b[first : first + 3]
        z = (x - centre) / width
        rows[first] = np.exp(-z * z)
        rows[first + 1] = 2 * height / width * z * rows[first]
        rows[first + 2] = z * rows[first + 1]
    return rows


PEERS: dict[str, dict[str, Any]] = {
    "curve_fit, default call": {},
    "curve_fit, analytic Jacobian": {"jac": jacobian, "col_deriv": True},
}


def run() -> Iterator[Row]:
    data = gauss1.generate()
    x, y = data["x"], data["y"]
    our_seconds, result = ours.time_fit(gauss1.FORMULA, data, gauss1.START, repeats=21)
    if result["status"] != "converged":
        raise BenchmarkError(f"our fit ended as {result['status']}: {result['message']}")

    for peer, options in PEERS.items():
        call = partial(curve_fit, gauss1.model, x, y, gauss1.as_vector(gauss1.START), **options)
        seconds, (best, covariance) = median_time(call, repeats=5)
        errors = np.sqrt(np.diag(covariance))
        require_close("parameters", gauss1.as_vector(result["parameters"]), best, 0.01 * errors)
        rss = np.sum((y - gauss1.model(x, *best)) ** 2)
        require_close("sum of squares", result["rss"], rss, 1e-9 * rss)
        yield speed_row("Gauss1, whole fit", our_seconds, peer, seconds)
