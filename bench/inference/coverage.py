"""Repeats an experiment many times and counts how often each 95% interval holds the truth."""

import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from curves.formula import evaluate
from harness import Array
from inference.command import talweg
from inference.experiments import Experiment
from ours import Json

REPEATS = 4000
BAND_POINTS = 3
LEAST, MOST = 0.93, 0.97

# For each kind of interval, the share covered for each parameter or each point of a band.
Coverage = dict[str, dict[str, float]]


def span(shares: Collection[float]) -> str:
    return f"{min(shares):.1%} to {max(shares):.1%}"


def _simulate(
    experiment: Experiment, rows: int, rng: np.random.Generator
) -> tuple[dict[str, Array], Array]:
    """All the repeats as groups of one table, and the true mean of each row."""
    curve = experiment.curve
    x = np.tile(np.linspace(*curve.ends, rows), REPEATS)
    sigma = np.tile(np.linspace(*experiment.sigma, rows), REPEATS)
    mean = evaluate(curve.expression, x, curve.truth)
    repeat = np.repeat(np.arange(REPEATS, dtype=float), rows)
    return {"repeat": repeat, "x": x, "sigma": sigma, "y": experiment.noise(rng, mean, sigma)}, mean


def holds(interval: Sequence[float | None] | None, value: float) -> bool:
    """A missing interval is a miss. A missing end is an open one."""
    if interval is None:
        return False
    low, high = interval
    return (low is None or low <= value) and (high is None or value <= high)


def _parameter_coverage(fit: Json, key: str, truth: dict[str, float]) -> dict[str, float]:
    return {
        name: sum(holds(group.get(key, {}).get(name), value) for group in fit["groups"]) / REPEATS
        for name, value in truth.items()
    }


def _band_coverage(bands: Json, kind: str, values: Array) -> dict[str, float]:
    low, high = (np.array(bands[f"{kind}_{end}"], dtype=float) for end in ("low", "high"))
    shares = ((low <= values) & (values <= high)).reshape(REPEATS, BAND_POINTS).mean(axis=0)
    return {f"x={x:g}": share for x, share in zip(bands["inputs"]["x"], shares, strict=False)}


def measure(experiment: Experiment, seed: int) -> Coverage:
    rng = np.random.default_rng(seed)
    curve = experiment.curve
    data, _ = _simulate(experiment, experiment.rows, rng)
    fresh, mean = _simulate(experiment, BAND_POINTS, rng)
    start = ",".join(f"{name}={value}" for name, value in curve.truth.items())
    with tempfile.TemporaryDirectory() as folder:
        saved = str(Path(folder, "model.json"))
        options = ["--by", "repeat", "--start", start, "--profile", "--save", saved]
        options += experiment.options.split()
        fit = talweg(["fit"], data, [f"y ~ {curve.expression}", *options])
        bands = talweg(["predict", saved], fresh, [])

    coverage = {
        "intervals": _parameter_coverage(fit, "intervals", curve.truth),
        "profile": _parameter_coverage(fit, "profile_intervals", curve.truth),
        "confidence band": _band_coverage(bands, "confidence", mean),
    }
    if experiment.predicts:
        coverage["prediction band"] = _band_coverage(bands, "prediction", fresh["y"])
    return coverage
