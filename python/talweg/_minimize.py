"""Minima of formulas and of Python functions."""

import inspect
import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from talweg import _core
from talweg._data import Array, floats, quietly
from talweg._options import MINIMIZE, Callback, checked
from talweg._results import Result
from talweg._traced import formulas_match, trace_function, variable_names


def minimize(
    function: str | Callable[..., Any],
    start: Any = None,
    *,
    bounds: Any = None,
    jac: Callable[..., Any] | None = None,
    callback: Callback | None = None,
    **options: Any,
) -> Result:
    """Find a minimum.

    Args:
        function: A formula, or a function of one number or one array. Given a dict as its start, a
            function is called with those keywords.
        start: A dict for a formula, which may leave names out; otherwise the first point.
            The result's `x` has its shape.
        bounds: A dict from name to (low, high), or one such pair for each variable. None is open.
        jac: The gradient, used if the function cannot be traced.
        callback: Called as `callback(iteration, objective, parameters)`; return False to stop.
        **options: The command's, such as `method="adam"`, `rate=[0.1, 1]` or `global_=True`.
    """
    options["callback"] = callback
    if isinstance(function, str):
        return _minimize_formula(function, options | {"start": start, "bounds": bounds}, "exact")
    if start is None:
        raise ValueError("a function needs a start")
    if not isinstance(start, Mapping):
        return _minimize_function(function, jac, floats(start, "start"), bounds, options)

    def by_position(named: Callable[..., Any]) -> Callable[[Any], Any]:
        return lambda x: named(**dict(zip(start, x, strict=True)))

    if unknown := set(bounds or {}) - set(start):
        raise ValueError(f"{sorted(unknown)} have bounds but no start")
    pairs = [(bounds or {}).get(name, (None, None)) for name in start]
    result = _minimize_function(
        by_position(function),
        by_position(jac) if jac else None,
        floats(list(start.values()), "start"),
        pairs,
        options,
    )
    names = dict(zip(result.parameters, start, strict=True))
    result.at_bound = [names[name] for name in result.at_bound]
    result.parameters = dict(zip(start, result.parameters.values(), strict=True))
    return result


def _minimize_formula(formula: str, given: dict[str, Any], derivatives: str) -> Result:
    options = checked(MINIMIZE, given)
    solved = _core.minimize(formula, options)
    figure = partial(_core.descent_figure, solved, formula, options)
    return Result(solved, derivatives, options, {"figure": figure})


def _minimize_function(
    function: Callable[..., Any],
    jac: Callable[..., Any] | None,
    start: Array,
    bounds: Any,
    options: dict[str, Any],
) -> Result:
    names = variable_names(start)
    pairs = floats((None, None) if bounds is None else bounds, "bounds")
    if pairs.shape not in ((2,), (1, 2), (start.size, 2)):
        raise ValueError("bounds must be one pair (low, high), or one for each variable")
    pairs = np.broadcast_to(pairs, (start.size, 2))
    lower = np.nan_to_num(pairs[:, 0], nan=-math.inf, neginf=-math.inf).tolist()
    upper = np.nan_to_num(pairs[:, 1], nan=math.inf, posinf=math.inf).tolist()

    formulas = trace_function(function, start)
    if formulas and len(formulas) == 1:
        named = {
            "start": dict(zip(names, start.ravel(), strict=True)),
            "bounds": {
                name: pair
                for name, *pair in zip(names, lower, upper, strict=True)
                if pair != [-math.inf, math.inf]
            },
        }
        result = _minimize_formula(formulas[0], options | named, "traced")
        result.x = result.x.reshape(start.shape)
        if formulas_match(
            formulas, function, result.x, float(np.ravel(function(start.copy()[()]))[0])
        ):
            return result

    value = quietly(lambda x: function(x.reshape(start.shape)[()]))
    slopes = quietly(lambda x: jac(x.reshape(start.shape)[()])) if jac else None
    options = checked(MINIMIZE, options)
    if bounds is not None:
        options |= {"lower": lower, "upper": upper}
    solved = _core.minimize_function(value, slopes, start.ravel().tolist(), options)
    figure = partial(_core.descent_figure, solved, value, options)
    derivatives = "supplied" if jac else "finite differences"
    result = Result(solved, derivatives, options, {"figure": figure}, names)
    result.x = result.x.reshape(start.shape)
    return result


def scipy_method(
    fun: Callable[..., Any],
    x0: Array,
    args: tuple[Any, ...] = (),
    *,
    jac: Any = None,
    bounds: Any = None,
    constraints: Any = (),
    callback: Callable[..., Any] | None = None,
    maxiter: int | None = None,
    **options: Any,
) -> Any:
    """For `scipy.optimize.minimize(f, x0, method=talweg.scipy_method)`.

    `options` are those of `talweg.minimize`. Tolerances and Hessians are ignored.
    """
    from scipy.optimize import OptimizeResult

    if constraints:
        raise ValueError("Talweg takes bounds, but no other constraints")
    if hasattr(bounds, "lb"):
        bounds = np.stack(np.broadcast_arrays(bounds.lb, bounds.ub), axis=-1)
    if bounds is not None:
        sides = floats(bounds, "bounds")
        x0 = np.fmin(np.fmax(x0, sides[:, 0]), sides[:, 1])
    for ignored in ("hess", "hessp", "tol", "disp"):
        options.pop(ignored, None)

    def on_step(_: int, objective: float, x: Array) -> bool:
        assert callback is not None
        try:
            if set(inspect.signature(callback).parameters) == {"intermediate_result"}:
                callback(intermediate_result=OptimizeResult(x=x, fun=objective))
            else:
                callback(x)
        except StopIteration:
            return False
        return True

    result = minimize(
        lambda x: fun(x, *args),
        x0,
        bounds=bounds,
        jac=(lambda x: jac(x, *args)) if callable(jac) else None,
        callback=on_step if callback else None,
        **{"steps": maxiter, **options},
    )
    return OptimizeResult(
        x=result.x,
        fun=result.objective,
        success=result.converged,
        status={"converged": 0, "step_limit": 1, "interrupted": 99}.get(result.status, 2),
        message=f"{result.status}: {result.message}",
        nit=result.iterations,
        nfev=result.evaluations,
    )
