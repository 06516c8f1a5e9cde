"""scipy.optimize's least_squares and root on Talweg's core."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from talweg._curve_fit import LOSSES, read_bounds, steps_for
from talweg._data import Array, floats
from talweg._function import UserFunction
from talweg._objective import dense
from talweg._options import Options, number
from talweg._residuals import Residuals, SparseResiduals
from talweg._results import FitResult
from talweg._scipy_arguments import DIFFERENCES, as_tuple, intermediate_result, our_callback
from talweg._variables import Variables

ROOT_METHODS = {
    "hybr", "lm", "broyden1", "broyden2", "anderson", "linearmixing", "diagbroyden",
    "excitingmixing", "krylov", "df-sane",
}  # fmt: skip
FEW_VARIABLES = 150  # Up to this, a dense Jacobian is as fast, and keeps more digits.
ROUNDING = 2e-14  # Of an equation's terms: a hundred roundings.
SHORT_STEP = 1e-8  # Of the variables' sizes: the digits that differences keep.
OVERSHOOT = 1000  # So many steps lead far past the rounding of a value near zero.
LEFT_BY_NEWTON = 0.5  # Even at a root of x^n, a step leaves under 1/e of the value.

# SciPy's rho(z) and its slope, for a squared residual z in units of f_scale.
_RHO: dict[str, Callable[[Array], tuple[Any, Any]]] = {
    "linear": lambda z: (z, 1.0),
    "soft_l1": lambda z: (2 * z / (np.sqrt(1 + z) + 1), 1 / np.sqrt(1 + z)),
    "huber": lambda z: (np.where(z <= 1, z, 2 * np.sqrt(z) - 1), 1 / np.sqrt(np.maximum(z, 1))),
    "cauchy": lambda z: (np.log1p(z), 1 / (1 + z)),
    "arctan": lambda z: (np.arctan(z), 1 / (1 + z * z)),
}


def _variables_of(x0: Any) -> Variables:
    """As in SciPy, a single number becomes an array of one."""
    is_number = not isinstance(x0, Mapping | list | tuple) and np.ndim(x0) == 0
    return Variables([x0] if is_number else x0, "x0")


def least_squares(
    fun: Callable[..., Any],
    x0: Any,
    jac: Any = "2-point",
    bounds: Any = (-np.inf, np.inf),
    method: str = "trf",
    ftol: float | None = 1e-8,
    xtol: float | None = 1e-8,
    gtol: float | None = 1e-8,
    x_scale: Any = None,
    loss: str = "linear",
    f_scale: float = 1.0,
    diff_step: Any = None,
    tr_solver: str | None = None,
    tr_options: Mapping[str, Any] | None = None,
    jac_sparsity: Any = None,
    max_nfev: int | None = None,
    verbose: int = 0,
    args: Any = (),
    kwargs: Mapping[str, Any] | None = None,
    callback: Callable[..., Any] | None = None,
    workers: Any = None,
) -> FitResult:
    """Minimise the sum of the squares of `fun(x, *args, **kwargs)`, as SciPy's function does.

    The result is that of a fit, with standard errors, and has SciPy's attributes too. Many
    variables need `jac_sparsity`, or a `jac` that returns a sparse matrix. The arguments that tune
    SciPy's own methods are accepted and not used.
    """
    if method not in ("trf", "dogbox", "lm"):
        raise ValueError("`method` must be 'trf', 'dogbox' or 'lm'.")
    if not callable(jac) and jac not in DIFFERENCES:
        raise ValueError("`jac` must be '2-point', '3-point', 'cs' or callable.")
    if loss not in LOSSES:
        raise ValueError(f"`loss` must be one of {LOSSES}.")
    variables = _variables_of(x0)
    lower, upper = read_bounds(bounds, variables.start.size, variables.start)
    of_variables = partial(UserFunction, variables=variables, args=tuple(args), kwargs=kwargs)
    supplied = of_variables(jac) if callable(jac) else None
    residuals: Residuals | SparseResiduals
    if variables.start.size > FEW_VARIABLES and (
        hasattr(supplied(variables.start), "tocsr") if supplied else jac_sparsity is not None
    ):
        residuals = SparseResiduals(of_variables(fun), supplied, jac_sparsity, (lower, upper))
    else:
        residuals = Residuals(
            of_variables(fun), (lambda x: dense(supplied(x), "the Jacobian")) if supplied else None
        )
    scale = number(f_scale, "f_scale") if loss != "linear" else 1.0

    def state_at(iteration: int, _: float, x: Array) -> Any:
        values = residuals.values(x)
        cost = scale**2 * _RHO[loss]((values / scale) ** 2)[0].sum() / 2
        calls = residuals.function.calls
        return intermediate_result(
            x=variables.shaped(x), fun=values, cost=cost, nit=iteration, nfev=calls
        )

    options: Options = {"errors_on_bounds": True, "scipy_names": "least_squares"}
    options |= steps_for(max_nfev, "max_nfev")
    if np.isfinite(lower).any() or np.isfinite(upper).any():
        options["bounds"] = dict(
            zip(variables.names(), zip(lower, upper, strict=True), strict=True)
        )
    if loss != "linear":
        options |= {"loss": loss, "loss_scale": scale}
    if callback:
        options["callback"] = our_callback(callback, state_at)

    result = residuals.solve(options)
    x, rows = residuals.finish(result, {"lower": lower.tolist(), "upper": upper.tolist()})
    rho, weights = _RHO[loss]((result.fun / scale) ** 2)
    weighted = weights * result.fun
    slopes = rows.T @ weighted if isinstance(rows, np.ndarray) else rows.transposed_times(weighted)
    active = (x >= upper).astype(int) - (x <= lower)
    result.__dict__.update(
        cost=scale**2 * rho.sum() / 2,
        grad=slopes,
        active_mask=active,
        optimality=np.abs(slopes).max(where=active * slopes >= 0, initial=0),
    )
    return result


def root(
    fun: Callable[..., Any],
    x0: Any,
    args: Any = (),
    method: str = "hybr",
    jac: Any = None,
    tol: float | None = None,
    callback: Callable[..., Any] | None = None,
    options: Mapping[str, Any] | None = None,
) -> FitResult:
    """Find x where `fun(x, *args)` is zero, as `scipy.optimize.root` does.

    It minimises the sum of squares. At a minimum that is no root, the status is "infeasible".
    For a noisy function, `tol` is the share by which the variables may be off.
    """
    if method.lower() not in ROOT_METHODS:
        raise ValueError(f"Unknown solver {method}")
    options, variables = options or {}, _variables_of(x0)
    of_variables = partial(UserFunction, variables=variables, args=as_tuple(args))
    supplied: UserFunction | None
    if jac and not callable(jac):
        function = of_variables(lambda *given: fun(*given)[0])
        supplied = of_variables(lambda *given: fun(*given)[1])
    else:
        function, supplied = of_variables(fun), of_variables(jac) if jac else None

    def jacobian(x: Array) -> Array:
        assert supplied is not None
        rows = dense(supplied(x), "the Jacobian")
        return floats(rows.T) if options.get("col_deriv") else rows

    residuals = Residuals(function, jacobian if supplied else None)
    ours: Options = {"scipy_names": "root"}
    ours |= steps_for(options.get("maxfev") or options.get("maxiter"), "maxfev")
    if callback:

        def on_step(_iteration: int, _objective: float, x: Array) -> None:
            callback(variables.shaped(x), residuals.values(x))

        ours["callback"] = on_step

    result = residuals.solve(ours)
    x, rows = residuals.finish(result, {})
    _judge_root(result, _is_root(residuals, x, result.fun, rows, tol or 0))
    return result


def _is_root(residuals: Residuals, x: Array, values: Array, rows: Array, tol: float) -> bool:
    """Either each value is rounding, or a short Newton step truly leads to zero."""
    if not values.any():
        return True
    if not np.isfinite(rows).all():
        return False
    # A variable that nears zero keeps the size of its start, as it does in differences.
    start = residuals.function.variables.start
    sizes = np.maximum(abs(x), np.where(start == 0, 1, np.minimum(abs(start), 1)))
    if (abs(values) <= abs(rows) @ np.maximum(ROUNDING * abs(x), tol * sizes)).all():
        return True
    step = np.linalg.lstsq(rows * sizes, -values, rcond=None)[0]
    if abs(step).max() > SHORT_STEP:
        return False

    def follows_newton(steps: int) -> bool:
        miss = residuals.values(x + steps * step * sizes) - (1 - steps) * values
        return bool(abs(miss).max() < LEFT_BY_NEWTON * steps * abs(values).max())

    return follows_newton(1) or follows_newton(OVERSHOOT)


def _judge_root(result: FitResult, is_root: bool) -> None:
    """A descent can stall on a root, as on a flat one, and can converge where there is none."""
    if is_root and (result.converged or result.reason == "no_progress"):
        result._overrule("converged", "root", "every equation holds, as far as x is known")
    elif result.converged:
        worst = int(np.argmax(np.abs(result.fun)))
        message = (
            f"no step lowers the sum of squares, but this is no root: equation {worst} is off by "
            f"{result.fun[worst]:.3g}; there may be none, or try another x0"
        )
        result._overrule("infeasible", "conflict", message)
