"""Generated Gauss1 data in CSV files too large to check against a fit in Python."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

import gauss1
import ours
from harness import require_close

ROWS = 5 * 10**7
BUDGET = "256M"


@contextmanager
def fit_arguments(rows: int, parts: int = 1) -> Iterator[list[str]]:
    """The arguments that fit temporary files with this many rows between them."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"part-{index}-generated.csv") for index in range(parts)]
        for seed, path in enumerate(paths):
            pl.DataFrame(gauss1.generate(rows // parts, seed)).write_csv(path, float_precision=6)
        os.sync()  # Or the kernel would take a core to write them out during the timing.
        yield ours.fit_arguments(paths, gauss1.FORMULA, gauss1.START)


def check_fit(result: ours.Json, rows: int) -> None:
    """Fail unless the fit used every row and found the curve and the noise that made them."""
    ours.require_converged(result)
    require_close("rows used", result["rows_used"], rows, 0)
    found, errors = gauss1.as_vector(result["parameters"]), gauss1.as_vector(result["stderr"])
    require_close("parameters", found, gauss1.as_vector(gauss1.TRUTH), 5 * errors)
    variance = gauss1.NOISE**2
    require_close("noise", result["rss"] / rows, variance, 5 * variance * np.sqrt(2 / rows))


def require_same_fit(result: ours.Json, reference: ours.Json) -> None:
    """Fail unless the parameters and the sum of squares agree to 10 digits."""
    found, expected = (gauss1.as_vector(fit["parameters"]) for fit in (result, reference))
    require_close("parameters", found, expected, 1e-10 * np.abs(expected))
    require_close("sum of squares", result["rss"], reference["rss"], 1e-10 * reference["rss"])
