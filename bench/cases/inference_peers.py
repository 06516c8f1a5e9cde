"""Estimates and standard errors against statsmodels, scikit-learn and SciPy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import statsmodels.api as sm
from numpy.typing import ArrayLike
from scipy.optimize import curve_fit
from scipy.special import expit
from sklearn.linear_model import ElasticNet, LogisticRegression, PoissonRegressor, Ridge

from harness import Array, BenchmarkError, Row, require_close
from inference.command import converged_fit
from ours import Json

TOLERANCE = 1e-5


@dataclass(frozen=True)
class Comparison:
    peer: str
    pairs: dict[str, tuple[ArrayLike, ArrayLike]]  # Talweg's values, then the peer's.


@dataclass(frozen=True)
class Regression:
    """Correlated predictors in unlike units, of which only the first four matter."""

    predictors: Array
    y: Array

    @staticmethod
    def generate(loss: str, rows: int, count: int) -> "Regression":
        rng = np.random.default_rng(0)
        units = 10 ** rng.uniform(-0.7, 0.7, count)
        standard = rng.normal(size=(rows, count)) + 0.6 * rng.normal(size=(rows, 1)) + 0.5
        linear = 0.4 + standard[:, :4] @ [0.8, -0.6, 0.3, -0.2]
        responses = {
            "squared": linear + rng.normal(size=rows),
            "huber": linear + rng.standard_t(2, rows),
            "logistic": rng.random(rows) < expit(linear),
            "poisson": rng.poisson(np.exp(linear)),
        }
        return Regression(standard * units, np.asarray(responses[loss], dtype=float))

    @property
    def names(self) -> list[str]:
        return ["intercept", *(f"x{j}" for j in range(self.predictors.shape[1]))]

    def fit(self, *options: str) -> Json:
        columns = dict(zip(self.names[1:], self.predictors.T, strict=True))
        return converged_fit({**columns, "y": self.y}, "y ~ .", *options)

    def vector(self, values: Json) -> Array:
        return np.array([values[name] for name in self.names], dtype=float)


def generalised_linear(loss: str) -> Comparison:
    data = Regression.generate(loss, 500, 6)
    result = data.fit("--loss", loss)
    family = sm.families.Binomial() if loss == "logistic" else sm.families.Poisson()
    peer = sm.GLM(data.y, sm.add_constant(data.predictors), family).fit(tol=1e-13)
    intervals = data.vector(result["intervals"])
    return Comparison(
        "statsmodels GLM",
        {
            "estimates": (data.vector(result["parameters"]), peer.params),
            "errors": (data.vector(result["stderr"]), peer.bse),
            "intervals": (intervals, peer.conf_int()),
            "deviance": (result["deviance"], peer.deviance),
            "AIC": (result["aic"], peer.aic),
            "BIC": (result["bic"], peer.bic_llf),
        },
    )


def huber() -> Comparison:
    data = Regression.generate("huber", 300, 6)
    result = data.fit("--loss", "huber")
    model = sm.RLM(data.y, sm.add_constant(data.predictors), sm.robust.norms.HuberT(1.345))
    peer = model.fit(conv="coefs", tol=1e-13, maxiter=500)
    return Comparison(
        "statsmodels RLM",
        {
            "estimates": (data.vector(result["parameters"]), peer.params),
            "errors": (data.vector(result["stderr"]), peer.bse),
            "scale": (result["loss_scale"], 1.345 * peer.scale),
        },
    )


def penalised(loss: str, rows: int, count: int, l1: float, l2: float) -> Comparison:
    data = Regression.generate(loss, rows, count)
    result = data.fit("--loss", loss, "--l1", str(l1), "--l2", str(l2))
    total = l1 + l2
    tight = {"tol": 1e-12, "max_iter": 1_000_000}
    if loss == "logistic":
        peer = LogisticRegression(
            C=1 / (rows * total), l1_ratio=l1 / total, solver="saga", random_state=0, **tight
        )
    elif loss == "poisson":
        peer = PoissonRegressor(alpha=l2, solver="newton-cholesky", **tight)
    elif l1 > 0:
        peer = ElasticNet(alpha=total, l1_ratio=l1 / total, **tight)
    else:
        peer = Ridge(alpha=rows * l2)
    peer.fit(data.predictors, data.y)
    # A relative tolerance also requires that the same estimates are exactly zero.
    pair = (data.vector(result["parameters"]), np.append(peer.intercept_, peer.coef_))
    return Comparison(f"scikit-learn {type(peer).__name__}", {"estimates": pair})


def shared_rate() -> Comparison:
    """Decays of unequal length, each with its own height and baseline."""
    rng = np.random.default_rng(0)
    count = 6
    group = np.repeat(np.arange(count), rng.integers(8, 40, count))
    x = rng.uniform(0, 8, len(group))

    def model(x: Array, rate: float, *own: float) -> Array:
        heights, baselines = np.reshape(own, (2, count))
        return np.asarray(heights[group] * np.exp(-rate * x) + baselines[group])

    truth = [0.6, *rng.uniform(2, 9, count), *rng.uniform(1, 3, count)]
    y = model(x, *truth) + rng.normal(0, 0.1, len(x))
    columns: dict[str, ArrayLike] = {"run": group, "x": x, "y": y}
    result = converged_fit(columns, "y ~ a*exp(-k*x) + c", "--by", "run", "--shared", "k")
    best, covariance = curve_fit(model, x, y, truth, ftol=1e-14, xtol=1e-14)

    def vector(key: str) -> list[float]:
        return [result[key]["k"], *(each[key][name] for name in "ac" for each in result["groups"])]

    return Comparison(
        "curve_fit, joint model",
        {
            "estimates": (vector("parameters"), best),
            "errors": (vector("stderr"), np.sqrt(np.diag(covariance))),
            "RSS": (result["rss"], np.sum((y - model(x, *best)) ** 2)),
        },
    )


COMPARISONS: dict[str, Callable[[], Comparison]] = {
    "Logistic": partial(generalised_linear, "logistic"),
    "Poisson": partial(generalised_linear, "poisson"),
    "Huber": huber,
    "Lasso": partial(penalised, "squared", 300, 30, 0.05, 0),
    "Lasso, more columns than rows": partial(penalised, "squared", 60, 150, 0.2, 0),
    "Ridge": partial(penalised, "squared", 300, 30, 0, 0.3),
    "Elastic net": partial(penalised, "squared", 300, 30, 0.05, 0.1),
    "Logistic with l1": partial(penalised, "logistic", 400, 12, 0.02, 0),
    "Logistic with l2": partial(penalised, "logistic", 400, 12, 0, 0.05),
    "Poisson with l2": partial(penalised, "poisson", 400, 12, 0, 0.05),
    "Shared rate": shared_rate,
}


def check(name: str, comparison: Comparison) -> Row:
    worst = 1e-16
    for what, pair in comparison.pairs.items():
        found, expected = (np.asarray(values, dtype=float) for values in pair)
        require_close(what, found, expected, TOLERANCE * np.abs(expected))
        gaps = np.abs(found - expected) / np.where(expected == 0, 1, np.abs(expected))
        worst = max(worst, float(np.max(gaps)))
    task = f"{name}: {', '.join(comparison.pairs)}"
    return Row(task, "", comparison.peer, "", f"the same to {-np.log10(worst):.1f} digits")


def run() -> Iterator[Row]:
    failures = []
    for name, compare in COMPARISONS.items():
        try:
            yield check(name, compare())
        except BenchmarkError as error:
            failures.append(f"\n  {name}: {error}")
    if failures:
        raise BenchmarkError("".join(failures))
