"""Minima and maxima of formulas and of Python functions, and roots of equations."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from talweg import _core
from talweg._constraints import bound_constraints
from talweg._data import Array, floats
from talweg._function import UserFunction
from talweg._objective import Objective
from talweg._options import MINIMIZE, Options, checked
from talweg._results import Result
from talweg._scipy_arguments import (
    DIFFERENCES,
    as_tuple,
    intermediate_result,
    our_callback,
    our_method,
    our_options,
)
from talweg._variables import Variables


def minimize(
    fun: str | Callable[..., Any],
    x0: Any = None,
    args: Any = (),
    method: Any = None,
    jac: Any = None,
    hess: Any = None,
    hessp: Any = None,
    bounds: Any = None,
    constraints: Any = (),
    tol: float | None = None,
    callback: Callable[..., Any] | None = None,
    options: Mapping[str, Any] | None = None,
    *,
    start: Any = None,
    **keywords: Any,
) -> Result:
    """Find a minimum. The arguments are those of `scipy.optimize.minimize`, and the command's.

    Args:
        fun: A formula, or a function of a number, an array, or a dict or list of them. If its
            arguments have the names of a dict's keys, it gets the entries as keywords.
        x0: Also called `start`. For a formula it is a dict, which may leave names out. The
            result's `x` has its shape.
        args: Further arguments of `fun`, `jac` and `hess`. Under `batch`, arrays among them are cut
            into batches of rows.
        jac: The gradient, or True if `fun` returns it after its value. Otherwise `fun` is traced.
        hess: The Hessian, which then takes the place of differences. `hessp` is not used.
        bounds: A dict from name to (low, high), one such pair for all variables or for each, or
            SciPy's Bounds. None is open.
        constraints: Text such as "x + y <= 1", SciPy's dict, LinearConstraint or
            NonlinearConstraint, or a list of any of these.
        tol: The share of each variable's size to which it is wanted; by default 1e-8.
        callback: Called as `callback(iteration, objective, parameters)`; return False to stop.
            SciPy's forms are taken too.
        options: SciPy's, of which `maxiter` and `maxfev` are used.
        **keywords: Such as `calls=500`, `method="adam"`, `rate=[0.1, 1]` or `global_=True`.
    """
    functions = _Functions(fun, as_tuple(args), jac, hess)
    given = {"bounds": bounds, "tol": tol, "callback": callback, "method": our_method(method)}
    given |= our_options(options) | keywords
    if constraints is not None and not (isinstance(constraints, tuple) and not constraints):
        if "constraints" in given:
            raise TypeError("constraints is given twice")
        given["constraints"] = constraints
    return _optimize(_core.Goal.minimum, functions, _one_start(x0, start), given)


def maximize(
    fun: str | Callable[..., Any],
    x0: Any = None,
    args: Any = (),
    *,
    jac: Any = None,
    hess: Any = None,
    start: Any = None,
    **keywords: Any,
) -> Result:
    """Find a maximum. The arguments are those of `minimize`, and every value has `fun`'s sign."""
    functions = _Functions(fun, as_tuple(args), jac, hess)
    keywords.pop("hessp", None)
    given = our_options(keywords.pop("options", None)) | keywords
    given["method"] = our_method(given.get("method"))
    return _optimize(_core.Goal.maximum, functions, _one_start(x0, start), given)


def solve(equations: str | Sequence[str], start: Any = None, **keywords: Any) -> Result:
    """Solve equations such as "x^2 + y^2 = 25; x - y = 1". For a function, see `root`.

    The keywords are the command's. Under `global_=True`, the result's `minima` are the roots.
    """
    lines = [equations] if isinstance(equations, str) else equations
    if callable(lines) or not all(isinstance(line, str) for line in lines):
        raise TypeError("solve takes equations as text; the zero of a function is for talweg.root")
    return _optimize(_core.Goal.root, _Functions("\n; ".join(lines)), start, keywords)


class _Functions(NamedTuple):
    fun: str | Callable[..., Any]
    args: tuple[Any, ...] = ()
    jac: Any = None
    hess: Any = None


def _one_start(x0: Any, start: Any) -> Any:
    if start is not None and x0 is not None:
        raise TypeError("x0 and start are the same thing; give one of them")
    return x0 if start is None else start


def _optimize(goal: _core.Goal, functions: _Functions, start: Any, given: Options) -> Result:
    fun, args, jac, hess = functions
    bounds, callback = given.pop("bounds", None), given.pop("callback", None)
    if isinstance(fun, str):
        if args or jac or hess:
            raise TypeError("args, jac and hess are for a function, and this is a formula")
        watch = our_callback(callback, partial(_state, np.array))
        given |= {"start": start, "bounds": bounds, "callback": watch}
        return _solve_formula(goal, fun, given)
    if start is None:
        raise ValueError("a function needs a start")

    if isinstance(jac, str) and jac not in DIFFERENCES:
        raise ValueError(f"jac must be a function, True or one of {DIFFERENCES}")

    def from_start(first: Any) -> Result:
        variables = Variables(first, "start")
        of_variables = partial(UserFunction, variables=variables, args=args)
        objective = Objective(
            of_variables(fun),
            of_variables(jac) if callable(jac) else bool(jac) and not isinstance(jac, str),
            of_variables(hess) if callable(hess) else None,
        )
        watch = our_callback(callback, partial(_state, variables.shaped))
        options = checked(MINIMIZE, given | {"callback": watch})
        return _solve_function(goal, objective, bounds, options)

    if not np.isscalar(start):
        return from_start(start)
    try:
        return from_start(start)
    except IndexError:
        # SciPy turns a single number into an array of one, which the function may index. Any other
        # IndexError comes again.
        return from_start([start])


def _state(shaped: Callable[[Array], Any], iteration: int, value: float, x: Array) -> Any:
    return intermediate_result(x=shaped(x), fun=value, nit=iteration)


def _solve_formula(goal: _core.Goal, formula: str, given: Options) -> Result:
    options = checked(MINIMIZE, given)
    options = bound_constraints(options, names=options.get("start", {}))
    solved = _core.solve_formula(goal, formula, options)
    figure = partial(_core.descent_figure, solved, formula, options)
    return Result(solved, "exact", options, {"figure": figure})


def _solve_function(
    goal: _core.Goal, objective: Objective, bounds: Any, options: Options
) -> Result:
    variables = objective.function.variables
    lower, upper = variables.limits(bounds)
    start = variables.start
    if not np.isfinite(start).all():
        raise ValueError("the start must be finite")
    if (lower > upper).any():
        raise ValueError("a lower bound is above its upper bound")
    if bounds is not None:
        options |= {"lower": lower.tolist(), "upper": upper.tolist()}
        start = variables.start = np.clip(start, lower, upper)
    options = bound_constraints(options, variables)
    options["names"] = variables.names() if options["constraints"] else []

    def descend() -> _core.Result:
        callables = objective.callables(in_batches="batch" in options)
        spent = {"calls_spent": objective.function.calls}
        return _core.solve_function(goal, callables, start.tolist(), options | spent)

    first_slopes = partial(objective.first_slopes, start, in_batches="batch" in options)
    return _result_of(objective.tracing.solve(first_slopes, descend), objective, options)


def _result_of(solved: _core.Result, objective: Objective, options: Options) -> Result:
    variables, callables = objective.function.variables, objective.callables()
    limits = {key: options[key] for key in ("lower", "upper") if key in options}
    figure = partial(_core.descent_figure, solved, callables.value, options)
    result = Result(
        solved, objective.tracing.derivatives, options, {"figure": figure}, variables.names()
    )
    flat = result.x.copy()

    def differences(*, second: bool) -> Array:
        value, gradient = callables.value, callables.value_and_gradient
        scheme = {"scheme": "exact" if gradient else "central"}
        return _core.differences(value, gradient, flat.tolist(), second, limits | scheme)

    def inverse_hessian() -> Array:
        cells = objective.hessian(flat) if objective.has_hessian else differences(second=True)
        return floats(np.linalg.pinv(cells.reshape(flat.size, flat.size), hermitian=True))

    if not (objective.function.takes_keywords and variables.is_all_numbers):
        result.x = variables.shaped(result.x)
    result._add_parts(
        jac=lambda: variables.shaped(differences(second=False)), hess_inv=inverse_hessian
    )
    result.nfev, result.nhev = objective.function.calls, objective.hessian_calls
    result.njev = objective.gradient_calls
    result._note_trace(objective.tracing.stopped_by)
    if objective.tracing.derivatives == "supplied" and result.reason == "no_progress":
        message = f"{result.message}; or jac may be wrong, so compare it with talweg.gradient"
        result._overrule(result.status, result.reason, message)
    return result


def scipy_method(fun: Callable[..., Any], x0: Array, args: Any = (), **given: Any) -> Any:
    """For `scipy.optimize.minimize(f, x0, method=talweg.scipy_method)`.

    Its `options` are SciPy's, or the keywords of `talweg.minimize`.
    """
    from scipy.optimize import OptimizeResult

    own = ("jac", "hess", "hessp", "bounds", "constraints", "callback")
    arguments = {name: given.pop(name) for name in own if name in given}
    result = minimize(fun, x0, args, **arguments, options=given)
    return OptimizeResult(
        {name: result[name] for name in ("x", "fun", "success", "nit", "nfev", "njev", "nhev")},
        status={"converged": 0, "step_limit": 1, "interrupted": 99}.get(result.status, 2),
        message=f"{result.status}: {result.message}",
    )
