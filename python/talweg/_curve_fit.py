"""scipy.optimize.curve_fit's interface on Talweg's core."""

import inspect
import json
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from talweg import _core
from talweg._data import (
    Array,
    Column,
    as_function_takes,
    data_floats,
    floats,
    floats_in_shape,
    is_vector,
    pair_up,
    quietly,
)
from talweg._options import is_on, words_of
from talweg._traced import TracedModel, trace_model

# SciPy's tuning of its own solvers, which Talweg has no use for.
IGNORED = {
    "ftol", "xtol", "gtol", "epsfcn", "factor", "diag", "x_scale", "diff_step", "tr_solver",
    "tr_options", "jac_sparsity", "verbose", "workers",
}  # fmt: skip
LOSSES = {
    "linear": "squared",
    "huber": "huber",
    "cauchy": "cauchy",
    "soft_l1": None,
    "arctan": None,
}
# A larger maxfev is meant as "do not give up", and leaves Talweg its own budget.
LARGEST_LIMIT = 1000


def _start(p0: Array | None, lower: Array, upper: Array) -> Array:
    """SciPy's default is 1, or 1 inside a single bound, or halfway between two."""
    if p0 is not None:
        return p0
    low, high = np.isfinite(lower), np.isfinite(upper)
    with np.errstate(invalid="ignore"):
        choices = [(lower + upper) / 2, lower + 1, upper - 1]
    return np.select([low & high, low, high], choices, 1.0)


@dataclass
class _Problem:
    f: Callable[..., Any]
    xdata: Any
    ydata: Array
    sigma: Array
    absolute_sigma: bool
    p0: Array | None
    lower: Array
    upper: Array
    loss: str
    f_scale: float
    steps: int | None

    def start(self) -> Array:
        return _start(self.p0, self.lower, self.upper)

    def residuals(self, parameters: Array) -> Any:
        values, what = self.f(self.xdata, *parameters), "the function's result"
        # As in SciPy, a single ydata stands for all points.
        shape = self.ydata.shape if self.ydata.size > 1 else np.shape(values)
        return np.ravel(floats_in_shape(values, shape, what) - self.ydata)


def curve_fit(
    f: Callable[..., Any],
    xdata: Any,
    ydata: Any,
    p0: Any = None,
    sigma: Any = None,
    absolute_sigma: bool = False,
    check_finite: bool | None = None,
    bounds: Any = (-np.inf, np.inf),
    method: str | None = None,
    jac: Any = None,
    *,
    full_output: bool = False,
    nan_policy: str | None = None,
    **kwargs: Any,
) -> tuple[Any, ...]:
    """Fit `f(xdata, *parameters)` to `ydata`, as `scipy.optimize.curve_fit` does.

    Returns `popt, pcov`, and under `full_output` also `infodict, mesg, ier`. A function that can be
    traced needs no `p0`; `infodict["derivatives"]` says whether it was.

    Raises:
        ValueError: For bad input.
        RuntimeError: If no minimum is reached.
    """
    if "args" in kwargs:
        raise ValueError("'args' is not a supported keyword argument.")
    p0 = None if p0 is None else floats(p0, "p0").ravel()
    absolute_sigma = is_on(absolute_sigma, "absolute_sigma")
    count = _count_parameters(f) if p0 is None else p0.size
    lower, upper = _read_bounds(bounds, count, p0)
    bounded = bool(np.isfinite(lower).any() or np.isfinite(upper).any())
    if method not in (None, "lm", "trf", "dogbox"):
        raise ValueError("`method` must be 'trf', 'dogbox' or 'lm'.")
    if method == "lm" and bounded:
        raise ValueError(
            "Method 'lm' only works for unconstrained problems. Use 'trf' or 'dogbox' instead."
        )
    as_lm = method == "lm" or (method is None and not bounded)
    xdata = as_function_takes(xdata, lambda x: f(x, *_start(p0, lower, upper)))
    xdata, ydata, sigma = _read_data(xdata, ydata, sigma, check_finite, nan_policy)
    if as_lm and 1 < ydata.size < count:
        raise TypeError(
            f"The number of func parameters={count} must not exceed "
            f"the number of data points={ydata.size}"
        )

    limit = kwargs.pop("maxfev", None) or kwargs.pop("max_nfev", None)
    loss, f_scale = kwargs.pop("loss", "linear"), kwargs.pop("f_scale", 1.0)
    jac, by_column = kwargs.pop("Dfun", jac), kwargs.pop("col_deriv", False)
    if loss not in LOSSES:
        raise ValueError(f"`loss` must be one of {list(LOSSES)}.")
    if unknown := set(kwargs) - IGNORED:
        raise TypeError(f"curve_fit() got an unexpected keyword argument '{unknown.pop()}'")
    steps = limit if limit and limit < LARGEST_LIMIT else None
    problem = _Problem(
        f, xdata, ydata, sigma, absolute_sigma, p0, lower, upper, loss, f_scale, steps
    )

    def transposed_jacobian(parameters: Array) -> Any:
        return jac(xdata, *parameters) if by_column else np.transpose(jac(xdata, *parameters))

    slopes = quietly(transposed_jacobian) if callable(jac) else None
    end = _solve_traced(problem) or _solve_directly(problem, slopes)
    if end["status"] != "converged":
        reason = end["message"].replace("--start", "p0").replace("--bounds", "bounds")
        raise RuntimeError(f"Optimal parameters not found: {reason}")

    popt, pcov = end["parameters"], end.get("covariance")

    def linearise(loss: str) -> dict[str, Any]:
        return _core.linearise(
            quietly(problem.residuals),
            slopes,
            _core.Weighting(sigma, loss, f_scale),
            popt.tolist(),
            lower.tolist(),
            upper.tolist(),
            absolute_sigma,
        )

    if pcov is None or full_output:
        linear = linearise(loss)
        pcov = linear["covariance"].reshape(count, count) if pcov is None else pcov
        if (as_lm and any(linear["undetermined"])) or not np.isfinite(pcov).all():
            pcov = np.full((count, count), np.inf)
            warnings.warn(
                "Covariance of the parameters could not be estimated",
                _warning_class(),
                stacklevel=2,
            )
    if not full_output:
        return popt, pcov
    details = {
        "nfev": end["evaluations"],
        "fvec": (linear if loss == "linear" else linearise("linear"))["residuals"],
        "derivatives": end["derivatives"],
    }
    return popt, pcov, details, end["message"], 1


def _warning_class() -> Any:
    try:
        from scipy.optimize import OptimizeWarning
    except ImportError:
        return UserWarning
    return OptimizeWarning


def _count_parameters(f: Callable[..., Any]) -> int:
    kinds = [parameter.kind for parameter in inspect.signature(f).parameters.values()]
    count = sum(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in kinds) - 1
    if count < 1:
        raise ValueError("Unable to determine number of fit parameters.")
    return count


def _read_bounds(bounds: Any, count: int, p0: Array | None) -> tuple[Array, Array]:
    low, high = (bounds.lb, bounds.ub) if hasattr(bounds, "lb") else bounds
    if np.size(low) not in (1, count) or np.size(high) not in (1, count):
        raise ValueError("Inconsistent shapes between bounds and `x0`.")
    lower, upper = (floats_in_shape(side, (count,), "bounds") for side in (low, high))
    if not (lower < upper).all():
        raise ValueError("Each lower bound must be strictly less than each upper bound.")
    if p0 is not None and ((p0 < lower) | (p0 > upper)).any():
        raise ValueError("Initial guess is outside of provided bounds")
    return lower, upper


def _read_data(
    xdata: Any, ydata: Any, sigma: Any, check_finite: bool | None, nan_policy: str | None
) -> tuple[Any, Array, Array]:
    if nan_policy == "propagate":
        raise ValueError("`nan_policy='propagate'` is not supported by this function.")
    if nan_policy not in (None, "raise", "omit"):
        raise ValueError("nan_policy must be one of {None, 'raise', 'omit'}")
    if nan_policy != "omit" and (np.ma.is_masked(xdata) or np.ma.is_masked(ydata)):
        raise ValueError("the data have masked values; nan_policy='omit' leaves those rows out")
    # As in SciPy, any other kind of xdata reaches the function as it is.
    x_is_array = isinstance(xdata, list | tuple | np.ndarray)
    xdata, ydata = data_floats(xdata, "xdata") if x_is_array else xdata, data_floats(ydata, "ydata")
    ydata = ydata.ravel() if is_vector(ydata) else ydata
    arrays = [xdata, ydata] if x_is_array else [ydata]
    sigma = np.empty(0) if sigma is None else floats(sigma, "sigma")
    if ydata.size == 0:
        raise ValueError("`ydata` must not be empty!")
    if (nan_policy is None) if check_finite is None else check_finite:
        if not all(np.isfinite(array).all() for array in arrays):
            raise ValueError("array must not contain infs or NaNs")
    elif nan_policy == "raise" and any(np.isnan(array).any() for array in arrays):
        raise ValueError("The input contains nan values")
    elif nan_policy == "omit":
        xdata = data_floats(xdata, "xdata")
        is_column = xdata.shape == (ydata.size, 1)
        xdata = xdata.T if is_column else xdata
        kept = ~(np.isnan(ydata) | np.isnan(xdata).any(axis=tuple(range(xdata.ndim - 1))))
        xdata, ydata = floats(xdata[..., kept].T if is_column else xdata[..., kept]), ydata[kept]
        if sigma.size > 1:
            sigma = sigma[kept] if sigma.ndim == 1 else sigma[np.ix_(kept, kept)]

    if np.isnan(sigma).any():
        raise ValueError("`sigma` has missing values")
    if sigma.size == 1:
        sigma = np.full(ydata.size, sigma.item())
    if sigma.size and sigma.shape not in ((ydata.size,), (ydata.size, ydata.size)):
        raise ValueError("`sigma` has incorrect shape.")
    return xdata, ydata, floats(sigma)


def _trace(problem: _Problem) -> TracedModel | None:
    if (
        not hasattr(problem.xdata, "__array__")
        or np.asarray(problem.xdata).dtype.kind not in "biuf"
    ):
        return None
    x, size = floats(problem.xdata), problem.ydata.size
    several = x.ndim > 1 and x.size != size
    if not pair_up(x.shape[1:] if several else x.shape, problem.ydata.shape):
        return None

    def call(predictors: Sequence[Any], parameters: Sequence[Any]) -> Any:
        if not several:
            return problem.f(predictors[0], *parameters)
        real = isinstance(predictors[0], np.ndarray)
        return problem.f(np.array(predictors) if real else tuple(predictors), *parameters)

    predictors = {f"x{index}": row for index, row in enumerate(x if several else [x])}
    return trace_model(call, predictors, [f"p{index}" for index in range(problem.lower.size)])


def _solve_traced(problem: _Problem) -> dict[str, Any] | None:
    """None if the problem is not one for the formula engine, which the direct way then reports."""
    traced = _trace(problem) if LOSSES[problem.loss] and problem.sigma.ndim == 1 else None
    if traced is None:
        return None
    columns = [*traced.columns(), Column("y", problem.ydata.ravel())]
    options: dict[str, Any] = {"steps": problem.steps}
    if problem.p0 is not None:
        options["start"] = dict(zip(traced.names, problem.p0.tolist(), strict=True))
    if np.isfinite(problem.lower).any() or np.isfinite(problem.upper).any():
        options["bounds"] = dict(
            zip(traced.names, zip(problem.lower, problem.upper, strict=True), strict=True)
        )
    if problem.loss != "linear":
        options |= {"loss": problem.loss, "loss_scale": problem.f_scale}
    if problem.sigma.size:
        columns.append(Column("sigma", problem.sigma))
        options |= {"sigma": "sigma", "absolute_sigma": problem.absolute_sigma}
    try:
        end = _core.fit_curve(f"y~{traced.expression}", columns, words_of(options))
    except ValueError:
        return None

    order = [end["names"].index(name) for name in traced.names]
    popt = end["parameters"][order]
    if end["rows_skipped"] or not traced.matches(problem.start().tolist(), popt.tolist()):
        return None
    pcov = end["covariance"].reshape(len(order), -1)[order][:, order] if end["regular"] else None
    return end | {"parameters": popt, "covariance": pcov, "derivatives": "traced"}


def _solve_directly(problem: _Problem, slopes: Callable[[Array], Array] | None) -> dict[str, Any]:
    box = problem.lower.tolist(), problem.upper.tolist()
    words = words_of({"steps": problem.steps})
    texts = _core.least_squares(
        quietly(problem.residuals),
        slopes,
        _core.Weighting(problem.sigma, problem.loss, problem.f_scale),
        problem.start().tolist(),
        *box,
        words,
        None,
    )
    end: dict[str, Any] = json.loads(texts["json"])
    return end | {
        "parameters": np.array(end["parameters"], float),
        "derivatives": "supplied" if slopes else "finite differences",
    }
