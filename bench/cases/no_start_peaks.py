"""What five times the peaks cost, in generated spectra with no starting values."""

from collections.abc import Iterator

import numpy as np

import ours
from curves.families import GAUSSIAN
from goals import within_row
from harness import Row, require_close

X = np.linspace(0, 1000, 2000)
SPECTRA = 5


def time_spectrum(peaks: int, seed: int) -> float:
    random = np.random.default_rng([peaks, seed])
    gap = X[-1] / peaks
    centres = gap * (np.arange(peaks) + random.uniform(0.35, 0.65, peaks))
    widths, heights = random.uniform(1.5, 3, peaks), random.uniform(1, 5, peaks)
    y = 2 + np.exp(-((X[:, None] - centres) ** 2) / (2 * widths**2)) @ heights
    y += random.normal(scale=0.05, size=X.size)
    numbers = range(1, peaks + 1)
    model = "y ~ c + " + " + ".join(GAUSSIAN.format(number) for number in numbers)
    seconds, result = ours.time_fit(model, {"x": X, "y": y}, {}, repeats=1)
    ours.require_converged(result)
    found = [result["parameters"][f"m{number}"] for number in numbers]
    require_close("the centres", found, centres, widths / 5)
    return seconds


def run() -> Iterator[Row]:
    few, many = (
        float(np.median([time_spectrum(peaks, seed) for seed in range(SPECTRA)]))
        for peaks in (10, 50)
    )
    yield within_row(f"50 separate peaks on {X.size:,} rows", many, "10 peaks", few, goal=15)
