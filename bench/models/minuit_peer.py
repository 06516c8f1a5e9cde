"""Maximum likelihood with iminuit."""

from collections.abc import Callable

import numpy as np
from iminuit import Minuit  # type: ignore[import-not-found]
from scipy.special import ndtr

from harness import Array, BenchmarkError
from models.answers import Answer
from models.studies import EVENTS_END, Values

# From the parameters by name to the log-likelihood.
LogLikelihood = Callable[..., float]


def events_log_likelihood(y: Array, r: float, m: float, s: float, tau: float) -> float:
    """Of studies.EVENTS, with the integral in closed form."""
    shape = r / (s * np.sqrt(2 * np.pi)) * np.exp(-0.5 / s**2 * (y - m) ** 2) + np.exp(
        y * (-1 / tau)
    )
    integral = r * (ndtr((EVENTS_END - m) / s) - ndtr(-m / s)) - tau * np.expm1(-EVENTS_END / tau)
    return float(np.log(shape).sum() - len(y) * np.log(integral))


def maximise(
    log_likelihood: LogLikelihood, start: Values, *, tolerance: float, strategy: int
) -> Answer:
    """MIGRAD and HESSE, on parameters in units of their starts."""
    units = np.abs(list(start.values()))

    def named(scaled: Array) -> dict[str, float]:
        return dict(zip(start, np.asarray(scaled) * units, strict=True))

    minuit = Minuit(lambda scaled: -log_likelihood(**named(scaled)), np.sign(list(start.values())))
    minuit.errordef = Minuit.LIKELIHOOD
    minuit.errors = 0.01
    minuit.tol, minuit.strategy = tolerance, strategy
    minuit.migrad().hesse()
    if not (minuit.valid and minuit.accurate):
        raise BenchmarkError(f"iminuit failed:\n{minuit.fmin}")
    return Answer(named(minuit.values), named(minuit.errors), -minuit.fval)
