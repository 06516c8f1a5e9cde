"""Sums of peaks with lmfit."""

from collections.abc import Iterable

import lmfit  # type: ignore[import-not-found]

from harness import Array, BenchmarkError
from models.answers import Answer, normal_log_likelihood
from models.studies import Values

__all__ = ["fit", "free_parameters", "lmfit"]


def fit(
    model: lmfit.Model, parameters: lmfit.Parameters, x: Array, y: Array, **stopping: float
) -> Answer:
    """MINPACK scales the parameters by the Jacobian's columns."""
    result = model.fit(y, parameters, x=x, fit_kws=stopping)
    if not (result.success and result.errorbars):
        raise BenchmarkError(f"lmfit failed: {result.message}")
    errors = {name: parameter.stderr for name, parameter in result.params.items()}
    return Answer(result.params.valuesdict(), errors, normal_log_likelihood(result.chisqr, len(y)))


def free_parameters(
    model: lmfit.Model, start: Values, derived: Iterable[str] = ()
) -> lmfit.Parameters:
    """Those with a start vary without bounds, which lmfit would meet by a change of variable.

    Of the widths and heights that lmfit derives, only those named are kept.
    """
    parameters = model.make_params()
    for name, value in start.items():
        parameters[name].set(value=value, vary=True, expr="", min=-float("inf"), max=float("inf"))
    for name in parameters.keys() - {*start, *derived}:
        del parameters[name]
    return parameters
