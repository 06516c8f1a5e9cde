"""What a fit reports, in one form for Talweg and its peers, and how far two reports differ."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fits.accuracy import Minimum
from harness import BenchmarkError, require_close
from models.studies import Values
from our_package import talweg


@dataclass(frozen=True)
class Answer:
    """Derived quantities are among the estimates and the errors."""

    estimates: Values
    errors: Values
    log_likelihood: float | None  # A quasi-likelihood has none.

    def minimum(self, names: Values) -> Minimum:
        return Minimum(*(np.array([of[n] for n in names]) for of in (self.estimates, self.errors)))


@dataclass(frozen=True)
class Gaps:
    estimates: float  # In standard errors.
    errors: float  # Relative.
    log_likelihood: float | None

    def __str__(self) -> str:
        text = f"estimates {self.estimates:.1e} errors apart, errors {self.errors:.1e}"
        if self.log_likelihood is None:
            return text
        return f"{text}, log-likelihood {self.log_likelihood:.1e}"


def normal_log_likelihood(rss: float, rows: int) -> float:
    """Of least squares, with the scatter that is most likely."""
    return float(-rows / 2 * (np.log(2 * np.pi * rss / rows) + 1))


def _numbers(values: Mapping[str, float | None]) -> Values:
    """What is missing becomes NaN, which agrees with nothing."""
    return {name: np.nan if value is None else value for name, value in values.items()}


def our_answer(result: talweg.FitResult) -> Answer:
    if not result.converged:
        raise BenchmarkError(f"our fit ended as {result.status}: {result.message}")
    log_likelihood = result.log_likelihood
    if log_likelihood is None and vars(result)["loss"] == "squared" and result.rss is not None:
        log_likelihood = normal_log_likelihood(result.rss, result.rows_used)
    return Answer(
        _numbers({**result.parameters, **result.derived}), _numbers(result.stderr), log_likelihood
    )


def require_agreement(ours: Answer, theirs: Answer, allowed: Gaps) -> Gaps:
    """Compare everything in the peer's answer, and return the largest differences."""
    found, expected = ours.minimum(theirs.estimates), theirs.minimum(theirs.estimates)
    distances = np.abs(found.parameters - expected.parameters) / expected.standard_errors
    ratios = np.abs(found.standard_errors / expected.standard_errors - 1)
    require_close("estimates, in standard errors,", distances, 0, allowed.estimates)
    require_close("relative standard errors", ratios, 0, allowed.errors)
    gap = None
    if ours.log_likelihood is not None and theirs.log_likelihood is not None:
        gap = abs(ours.log_likelihood - theirs.log_likelihood)
        require_close("log-likelihood", gap, 0, allowed.log_likelihood or 0)
    elif ours.log_likelihood != theirs.log_likelihood:
        raise BenchmarkError("only one side has a log-likelihood")
    return Gaps(float(distances.max()), float(ratios.max()), gap)
