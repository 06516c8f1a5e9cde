"""scipy.optimize.curve_fit's interface on Talweg's core."""

import inspect
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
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
from talweg._options import Options, count, is_on, number
from talweg._problem import Curve, OfParameters, Problem, selecting_rows
from talweg._scipy_arguments import optimize_warning
from talweg._trace import index_of
from talweg._traced import TracedModel, trace_model

# SciPy's tuning of its own solvers, which Talweg has no use for.
IGNORED = {
    "ftol", "xtol", "gtol", "epsfcn", "factor", "diag", "x_scale", "diff_step", "tr_solver",
    "tr_options", "jac_sparsity", "verbose", "workers",
}  # fmt: skip
NO_BOUNDS = (-np.inf, np.inf)
LOSSES = ["linear", "soft_l1", "huber", "cauchy", "arctan"]
# A larger maxfev is meant as "do not give up", and leaves Talweg its own budget.
LARGEST_LIMIT = 1000


def _default_start(size: int, bounds: tuple[Array, Array] | None) -> Array:
    """SciPy's is 1, or 1 inside a single bound, or halfway between two."""
    if bounds is None:
        return np.ones(size)
    lower, upper = bounds
    low, high = np.isfinite(lower), np.isfinite(upper)
    with np.errstate(invalid="ignore"):
        choices = [(lower + upper) / 2, lower + 1, upper - 1]
    return np.select([low & high, low, high], choices, 1.0)


@dataclass
class _Arguments:
    f: Callable[..., Any]
    xdata: Any
    ydata: Array
    sigma: Array
    names: list[str]
    start: Array
    options: Options

    def predictions(self, parameters: Array) -> Array:
        values = self.f(self.xdata, *parameters)
        # As in SciPy, a single ydata stands for all points.
        shape = self.ydata.shape if self.ydata.size > 1 else np.shape(values)
        return floats_in_shape(values, shape, "the function's result").ravel()

    def residuals(self, parameters: Array) -> Array:
        return self.whitened(self.predictions(parameters) - self.ydata.ravel())

    def whitened(self, values: Array) -> Array:
        """Residuals, or rows of their slopes, as those of independent errors of size 1."""
        if self.sigma.ndim == 2:
            return values @ self._inverse_cholesky.T
        return values / self.sigma if self.sigma.size else values

    @cached_property
    def _inverse_cholesky(self) -> Array:
        try:
            return floats(np.linalg.inv(np.linalg.cholesky(self.sigma)))
        except np.linalg.LinAlgError:
            raise ValueError("`sigma` must be positive definite.") from None

    def solve(
        self, model: str | Curve, predictors: list[Column], y: Array, sigma: Array
    ) -> _core.FitResult:
        columns, options = [*predictors, Column("y", y.ravel())], self.options
        if sigma.size or options["absolute_sigma"]:
            columns.append(Column("sigma", sigma if sigma.size else np.ones(y.size)))
            options = options | {"sigma": "sigma"}
        return Problem(model, columns, [], options).fit()


def curve_fit(
    f: Callable[..., Any],
    xdata: Any,
    ydata: Any,
    p0: Any = None,
    sigma: Any = None,
    absolute_sigma: bool = False,
    check_finite: bool | None = None,
    bounds: Any = NO_BOUNDS,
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
    size = _count_parameters(f) if p0 is None else p0.size
    bounds = _finite_bounds(bounds, size, p0)
    start = _default_start(size, bounds) if p0 is None else p0
    bounded = bounds is not None
    if method not in (None, "lm", "trf", "dogbox"):
        raise ValueError("`method` must be 'trf', 'dogbox' or 'lm'.")
    if method == "lm" and bounded:
        raise ValueError(
            "Method 'lm' only works for unconstrained problems. Use 'trf' or 'dogbox' instead."
        )
    as_lm = method == "lm" or (method is None and not bounded)
    xdata = as_function_takes(xdata, lambda x: f(x, *start))
    xdata, ydata, sigma = _read_data(xdata, ydata, sigma, check_finite, nan_policy)
    if as_lm and 1 < ydata.size < size:
        raise TypeError(
            f"The number of func parameters={size} must not exceed "
            f"the number of data points={ydata.size}"
        )

    limit = kwargs.pop("maxfev", None) or kwargs.pop("max_nfev", None)
    loss, f_scale = kwargs.pop("loss", "linear"), kwargs.pop("f_scale", 1.0)
    jac, by_column = kwargs.pop("Dfun", jac), kwargs.pop("col_deriv", False)
    if loss not in LOSSES:
        raise ValueError(f"`loss` must be one of {LOSSES}.")
    if unknown := kwargs.keys() - IGNORED:
        raise TypeError(f"curve_fit() got an unexpected keyword argument '{unknown.pop()}'")

    names = [f"popt{index}" for index in range(size)]
    options: Options = {
        "absolute_sigma": absolute_sigma,
        "errors_on_bounds": True,
        "scipy_names": "curve_fit",
    }
    if p0 is not None:
        options["start"] = dict(zip(names, p0.tolist(), strict=True))
    if bounded:
        options["bounds"] = dict(zip(names, zip(*bounds, strict=True), strict=True))
    if loss != "linear":
        options |= {"loss": loss, "loss_scale": number(f_scale, "f_scale")}
    options |= steps_for(limit, "maxfev")
    given = _Arguments(f, xdata, ydata, sigma, names, start, options)

    def transposed_jacobian(parameters: Array) -> Array:
        slopes = floats(jac(xdata, *parameters), "the Jacobian")
        return slopes if by_column else slopes.T

    solved, derivatives = _solve_traced(given), "traced"
    if solved is None:
        solved = _solve_untraced(given, transposed_jacobian if callable(jac) else None)
        derivatives = "supplied" if callable(jac) else "finite differences"
    if not solved.converged:
        raise RuntimeError(f"Optimal parameters not found: {solved.message}")

    popt, pcov = np.array(solved.values(names)), solved.covariance(names)
    if pcov is None or (as_lm and solved.undetermined):
        pcov = np.full((size, size), np.inf)
        message = "Covariance of the parameters could not be estimated"
        warnings.warn(message, optimize_warning(), stacklevel=2)
    if not full_output:
        return popt, pcov
    fvec = quietly(given.residuals)(popt)
    details = {"nfev": solved.evaluations, "fvec": fvec, "derivatives": derivatives}
    return popt, pcov, details, solved.message, 1


def steps_for(limit: Any, key: str) -> Options:
    """SciPy's limit on the calls becomes one on the steps."""
    return {"steps": count(limit, key)} if limit and limit < LARGEST_LIMIT else {}


def _count_parameters(f: Callable[..., Any]) -> int:
    kinds = [parameter.kind for parameter in inspect.signature(f).parameters.values()]
    size = sum(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in kinds) - 1
    if size < 1:
        raise ValueError("Unable to determine number of fit parameters.")
    return size


def read_bounds(bounds: Any, size: int, p0: Array | None) -> tuple[Array, Array]:
    low, high = (bounds.lb, bounds.ub) if hasattr(bounds, "lb") else bounds
    if np.size(low) not in (1, size) or np.size(high) not in (1, size):
        raise ValueError("Inconsistent shapes between bounds and `x0`.")
    lower, upper = (floats_in_shape(side, (size,), "bounds") for side in (low, high))
    if not (lower < upper).all():
        raise ValueError("Each lower bound must be strictly less than each upper bound.")
    if p0 is not None and not ((lower <= p0) & (p0 <= upper)).all():
        raise ValueError("Initial guess is outside of provided bounds")
    return lower, upper


def _finite_bounds(bounds: Any, size: int, p0: Array | None) -> tuple[Array, Array] | None:
    """None if they leave every parameter free."""
    if bounds is NO_BOUNDS:
        return None
    lower, upper = read_bounds(bounds, size, p0)
    return (lower, upper) if np.isfinite(lower).any() or np.isfinite(upper).any() else None


def _is_masked(values: Any) -> bool:
    return type(values) is not np.ndarray and bool(np.ma.is_masked(values))


def _read_data(
    xdata: Any, ydata: Any, sigma: Any, check_finite: bool | None, nan_policy: str | None
) -> tuple[Any, Array, Array]:
    if nan_policy == "propagate":
        raise ValueError("`nan_policy='propagate'` is not supported by this function.")
    if nan_policy not in (None, "raise", "omit"):
        raise ValueError("nan_policy must be one of {None, 'raise', 'omit'}")
    if nan_policy != "omit" and (_is_masked(xdata) or _is_masked(ydata)):
        raise ValueError("the data have masked values; nan_policy='omit' leaves those rows out")
    # As in SciPy, any other kind of xdata reaches the function as it is.
    x_is_array = isinstance(xdata, (np.ndarray, list, tuple))
    xdata, ydata = data_floats(xdata, "xdata") if x_is_array else xdata, data_floats(ydata, "ydata")
    ydata = ydata.ravel() if is_vector(ydata) else ydata
    arrays = [xdata, ydata] if x_is_array else [ydata]
    sigma = np.empty(0) if sigma is None else floats(sigma, "sigma")
    if ydata.size == 0:
        raise ValueError("`ydata` must not be empty!")
    if (nan_policy is None) if check_finite is None else check_finite:
        if not all(map(_core.all_finite, arrays)):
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

    return xdata, ydata, _sigma_for(ydata, sigma) if sigma.size else sigma


def _sigma_for(ydata: Array, sigma: Array) -> Array:
    if np.isnan(sigma).any():
        raise ValueError("`sigma` has missing values")
    if sigma.size == 1:
        sigma = np.full(ydata.size, sigma.item())
    if sigma.shape not in ((ydata.size,), (ydata.size, ydata.size)):
        raise ValueError("`sigma` has incorrect shape.")
    if sigma.ndim == 1 and not sigma.all():
        raise ValueError(f"`sigma` is 0 at index {np.argmin(sigma != 0)}, which no fit can weigh")
    return floats(sigma)


def _trace(given: _Arguments) -> TracedModel | None:
    if not hasattr(given.xdata, "__array__") or np.asarray(given.xdata).dtype.kind not in "biuf":
        return None
    x = floats(given.xdata)
    several = x.ndim > 1 and x.size != given.ydata.size
    if not pair_up(x.shape[1:] if several else x.shape, given.ydata.shape):
        return None

    def call(predictors: Sequence[Any], parameters: Sequence[Any]) -> Any:
        if not several:
            return given.f(predictors[0], *parameters)
        real = isinstance(predictors[0], np.ndarray)
        return given.f(np.array(predictors) if real else tuple(predictors), *parameters)

    predictors = {f"x{index}": row for index, row in enumerate(x if several else [x])}
    return trace_model(call, predictors, given.names, "y", index_of(given.xdata))


def _solve_traced(given: _Arguments) -> _core.FitResult | None:
    """None if a formula cannot stand for the function. A real fault shows again without one."""
    traced = _trace(given) if given.sigma.ndim == 1 else None
    if traced is None:
        return None
    try:
        solved = given.solve(traced.formula, traced.columns, given.ydata, given.sigma)
    except ValueError:
        return None
    ends = given.start.tolist(), solved.values(given.names)
    return solved if not solved.rows_skipped and traced.matches(*ends) else None


def _solve_untraced(given: _Arguments, jacobian: OfParameters | None) -> _core.FitResult:
    y, sigma, names = given.ydata, given.sigma, given.names
    if not np.isfinite(y).all():
        raise ValueError("Residuals are not finite in the initial point.")
    size = y.size if y.size > 1 else quietly(given.residuals)(given.start).size
    # SciPy also takes a negative or infinite sigma, and fewer points than parameters.
    is_plain = sigma.ndim == 1 and ((sigma > 0) & (sigma < np.inf)).all()
    as_residuals = not is_plain or y.size < max(size, len(names))

    def slopes(parameters: Array) -> Array:
        assert jacobian is not None
        rows = jacobian(parameters)
        if not pair_up(rows.shape, (len(names), size)):
            raise ValueError(
                "the Jacobian must have a row for each point and a column for each parameter"
            )
        rows = rows.reshape(len(names), size)
        return given.whitened(rows) if as_residuals else rows

    values = given.residuals if as_residuals else given.predictions
    on_rows = selecting_rows(size, values, slopes if jacobian else None)
    if as_residuals:
        y, sigma = np.zeros(size), np.empty(0)
    given.options["start"] = dict(zip(names, given.start.tolist(), strict=True))
    return given.solve(Curve(names, [], "y", as_residuals, on_rows), [], y, sigma)
