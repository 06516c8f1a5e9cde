"""Simulated studies: a model in Talweg's language, its true values and a way to draw its data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from harness import Array
from our_package import talweg

Values = Mapping[str, float]
Columns = dict[str, Array]


@dataclass(frozen=True)
class Study:
    name: str
    model: str  # It may hold {earlier}, a measurement that is drawn with the data.
    truth: Values
    draw: Callable[[Generator, int, Values], Columns]
    rows: int
    derived: Values = field(default_factory=dict)  # The true values of the model's definitions.
    options: Mapping[str, Any] = field(default_factory=dict)
    repeats: int = 2000

    def simulate(self, rng: Generator) -> Columns:
        return self.draw(rng, self.rows, self.truth)

    def fit(self, columns: Columns, *, profile: bool = False) -> talweg.FitResult:
        """With no start, on one thread."""
        earlier = float(columns["earlier"][0]) if "earlier" in columns else None
        model = self.model.format(earlier=earlier)
        return talweg.fit(model, columns, profile=profile, threads=1, **self.options)

    def truth_as_labelled_by(self, estimates: Values) -> Values:
        """Either of a mixture's two normal parts may come first."""
        t = {**self.truth, **self.derived}
        if self is MIXTURE and estimates["m1"] > estimates["m2"]:
            t |= {"w": 1 - t["w"], "m1": t["m2"], "s1": t["s2"], "m2": t["m1"], "s2": t["s1"]}
        return t


def _scatter(rng: Generator, rows: int, t: Values) -> Columns:
    x = np.linspace(0, 10, rows)
    return {"x": x, "y": rng.normal(t["a"] + t["b"] * x, t["s"] * np.exp(t["g"] * x))}


def _earlier(rng: Generator, rows: int, t: Values) -> Columns:
    x = np.linspace(0, 10, rows)
    earlier = np.full(rows, rng.normal(t["b"], EARLIER_ERROR))
    return {"x": x, "y": rng.normal(t["a"] + t["b"] * x, t["s"]), "earlier": earlier}


def _lognormal(rng: Generator, rows: int, t: Values) -> Columns:
    x = np.linspace(0, 8, rows)
    return {"x": x, "y": rng.lognormal(np.log(t["a"]) - t["k"] * x, t["s"])}


def _student(rng: Generator, rows: int, t: Values) -> Columns:
    x = np.linspace(0, 10, rows)
    return {"x": x, "y": t["a"] + t["b"] * x + t["s"] * rng.standard_t(t["nu"], rows)}


def _poisson(rng: Generator, rows: int, t: Values) -> Columns:
    x = np.linspace(0, 5, rows)
    return {"x": x, "y": rng.poisson(np.exp(t["a"] + t["b"] * x)).astype(float)}


def _binomial(rng: Generator, rows: int, t: Values) -> Columns:
    x, trials = np.linspace(0, 6, rows), rng.integers(15, 40, rows)
    successes = rng.binomial(trials, expit(t["a"] + t["b"] * x))
    return {"x": x, "n": trials.astype(float), "y": successes.astype(float)}


def _proportions(rng: Generator, rows: int, t: Values) -> Columns:
    """Beta-distributed, so the variance is p(1 - p)/21."""
    x = np.linspace(0, 6, rows)
    p = expit(t["a"] + t["b"] * x)
    return {"x": x, "y": rng.beta(20 * p, 20 * (1 - p))}


def _negative_binomial(rng: Generator, rows: int, t: Values) -> Columns:
    x = np.linspace(0, 5, rows)
    p = t["size"] / (t["size"] + np.exp(t["a"] + t["b"] * x))
    return {"x": x, "y": rng.negative_binomial(t["size"], p).astype(float)}


def _weibull(rng: Generator, rows: int, t: Values) -> Columns:
    return {"y": t["life"] * rng.weibull(t["k"], rows)}


def _mixture(rng: Generator, rows: int, t: Values) -> Columns:
    first, second = rng.normal(t["m1"], t["s1"], rows), rng.normal(t["m2"], t["s2"], rows)
    return {"y": np.where(rng.random(rows) < t["w"], first, second)}


def _events(rng: Generator, rows: int, t: Values) -> Columns:
    """The peak is 16 of its widths from either end, so it needs no truncation."""
    inside = -np.expm1(-EVENTS_END / t["tau"])
    background = -t["tau"] * np.log1p(-inside * rng.random(rows))
    in_peak = rng.random(rows) < t["r"] / (t["r"] + t["tau"] * inside)
    return {"y": np.where(in_peak, rng.normal(t["m"], t["s"], rows), background)}


def _censored(rng: Generator, rows: int, t: Values) -> Columns:
    lifetimes, end = rng.exponential(1 / t["k"], rows), 30
    return {"y": np.minimum(lifetimes, end), "failed": (lifetimes < end).astype(float)}


def _reaction(rng: Generator, rows: int, t: Values) -> Columns:
    x = np.linspace(0, 8, rows)
    left = np.exp(-t["k"] * x)
    return {"x": x, "y": rng.normal(t["a"] * left, 0.1), "z": rng.normal(t["b"] * (1 - left), 3)}


def _peak(rng: Generator, rows: int, t: Values) -> Columns:
    x = np.linspace(0, 10, rows)
    height = t["area"] / (t["s"] * np.sqrt(2 * np.pi))
    return {"x": x, "y": rng.normal(height * np.exp(-(((x - t["m"]) / t["s"]) ** 2) / 2), 0.3)}


EARLIER_ERROR = 0.05
EVENTS_END = 10

SCATTER = Study(
    "normal, growing scatter",
    "y ~ normal(a + b*x, s*exp(g*x))",
    {"a": 1, "b": 0.5, "s": 0.3, "g": 0.15},
    _scatter,
    100,
)
EARLIER = Study(
    "normal, earlier measurement",
    f"y ~ normal(a + b*x, s); b ~ normal({{earlier}}, {EARLIER_ERROR})",
    {"a": 1, "b": 0.5, "s": 1},
    _earlier,
    50,
)
LOGNORMAL = Study(
    "lognormal",
    "y ~ lognormal(log(a) - k*x, s); half_life = log(2)/k",
    {"a": 200, "k": 0.4, "s": 0.25},
    _lognormal,
    50,
    {"half_life": np.log(2) / 0.4},
)
STUDENT = Study(
    "student", "y ~ student(nu, a + b*x, s)", {"nu": 4, "a": 1, "b": 0.5, "s": 0.3}, _student, 300
)
POISSON = Study(
    "poisson",
    "y ~ poisson(exp(a + b*x)); doubling = log(2)/b",
    {"a": 1, "b": 0.4},
    _poisson,
    40,
    {"doubling": np.log(2) / 0.4},
)
BINOMIAL = Study(
    "binomial",
    "y ~ binomial(n, sigmoid(a + b*x)); ed50 = -a/b",
    {"a": -2.5, "b": 0.9},
    _binomial,
    12,
    {"ed50": 2.5 / 0.9},
)
QUASI_BINOMIAL = Study(
    "quasi-binomial",
    "y ~ sigmoid(a + b*x); ed50 = -a/b",
    {"a": -2, "b": 0.7},
    _proportions,
    30,
    {"ed50": 2 / 0.7},
    {"loss": "logistic"},
)
NEGATIVE_BINOMIAL = Study(
    "negative_binomial",
    "y ~ negative_binomial(exp(a + b*x), size); alpha = 1/size",
    {"a": 1.5, "b": 0.4, "size": 3},
    _negative_binomial,
    150,
    {"alpha": 1 / 3},
)
WEIBULL = Study(
    "weibull",
    "y ~ weibull(k, life); b10 = life*(-log(0.9))^(1/k)",
    {"k": 1.8, "life": 1200},
    _weibull,
    60,
    {"b10": 1200 * (-np.log(0.9)) ** (1 / 1.8)},
)
MIXTURE = Study(
    "mixture",
    "y ~ mixture(w, normal(m1, s1), normal(m2, s2))",
    {"w": 0.35, "m1": 54, "s1": 5, "m2": 80, "s2": 7},
    _mixture,
    300,
)
EVENTS = Study(
    "density",
    f"y ~ density(gaussian(y, r, m, s) + exp(-y/tau), 0, {EVENTS_END})",
    {"r": 1.5, "m": 5, "s": 0.3, "tau": 4},
    _events,
    500,
    repeats=1000,
)
CENSORED = Study(
    "loglik, censored lifetimes",
    "y ~ loglik(failed*log(k) - k*y); mean_life = 1/k",
    {"k": 0.05},
    _censored,
    80,
    {"mean_life": 20},
)
REACTION = Study(
    "two responses",
    "y ~ a*exp(-k*x); z ~ b*(1 - exp(-k*x)); half_life = log(2)/k",
    {"a": 5, "k": 0.5, "b": 80},
    _reaction,
    25,
    {"half_life": np.log(2) / 0.5},
    repeats=8000,  # Its coverage is near the edge of the goal.
)
PEAK = Study(
    "least squares, a peak",
    "y ~ gaussian(x, area, m, s); fwhm = sqrt(8*log(2))*s; height = area/(s*sqrt(2*pi))",
    {"area": 8, "m": 5, "s": 0.8},
    _peak,
    50,
    {"fwhm": np.sqrt(8 * np.log(2)) * 0.8, "height": 8 / (0.8 * np.sqrt(2 * np.pi))},
)

STUDIES = [
    SCATTER,
    EARLIER,
    LOGNORMAL,
    STUDENT,
    POISSON,
    BINOMIAL,
    QUASI_BINOMIAL,
    NEGATIVE_BINOMIAL,
    WEIBULL,
    MIXTURE,
    EVENTS,
    CENSORED,
    REACTION,
    PEAK,
]
