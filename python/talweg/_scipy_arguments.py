"""The arguments of scipy.optimize's functions, in our terms."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from talweg._data import Array
from talweg._options import MINIMIZE

# Each of SciPy's methods is taken as a wish for the minimum, by whichever way.
METHODS = {
    "nelder-mead", "powell", "cg", "bfgs", "newton-cg", "l-bfgs-b", "tnc", "cobyla", "cobyqa",
    "slsqp", "trust-constr", "dogleg", "trust-ncg", "trust-exact", "trust-krylov",
}  # fmt: skip
DIFFERENCES = ("2-point", "3-point", "cs")
_RENAMED = {"maxiter": "steps", "maxfev": "calls", "maxfun": "calls"}
# These tune SciPy's own methods, or its printing.
_UNUSED = {
    "accuracy", "adaptive", "barrier_tol", "c1", "c2", "catol", "direc", "disp", "eps", "eta",
    "f_target", "factorization_method", "fatol", "feasibility_tol", "final_tr_radius",
    "finite_diff_rel_step", "ftol", "gtol", "hess_inv0", "inexact", "initial_barrier_parameter",
    "initial_barrier_tolerance", "initial_constr_penalty", "initial_simplex", "initial_tr_radius",
    "initial_trust_radius", "iprint", "max_trust_radius", "maxCGit", "maxcor", "maxls", "mesg_num",
    "minfev", "norm", "offset", "rescale", "return_all", "rhobeg", "scale", "sparse_jacobian",
    "stepmx", "subproblem_maxiter", "verbose", "workers", "xatol", "xrtol", "xtol",
}  # fmt: skip


def intermediate_result(**fields: Any) -> Any:
    """The state of a run, as SciPy's callbacks get it."""
    try:
        from scipy.optimize import OptimizeResult
    except ImportError:
        return SimpleNamespace(**fields)
    return OptimizeResult(fields)


def optimize_warning() -> Any:
    try:
        from scipy.optimize import OptimizeWarning
    except ImportError:
        return UserWarning
    return OptimizeWarning


def as_tuple(args: Any) -> tuple[Any, ...]:
    return args if isinstance(args, tuple) else (args,)


def our_method(method: Any) -> Any:
    return None if isinstance(method, str) and method.lower() in METHODS else method


def our_options(options: Mapping[str, Any] | None) -> dict[str, Any]:
    """SciPy's `options` may hold our keywords too. As there, an unknown one gets a warning."""
    ours, unknown = {}, []
    for key, value in (options or {}).items():
        if key in _RENAMED:
            ours[_RENAMED[key]] = None if value is None or np.isinf(value) else int(value)
        elif key.removesuffix("_") in MINIMIZE:
            ours[key] = value
        elif key not in _UNUSED:
            unknown.append(key)
    if unknown:
        message = f"Unknown solver options: {', '.join(unknown)}"
        warnings.warn(message, optimize_warning(), stacklevel=3)
    return ours


def our_callback(callback: Any, state_at: Callable[[int, float, Array], Any]) -> Any:
    """Ours takes three arguments. SciPy's takes the point, the state, or for trust-constr both."""
    if not callable(callback):
        return callback
    try:
        parameters = inspect.signature(callback).parameters.values()
    except ValueError:
        return callback
    kinds = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    needed = [p.name for p in parameters if p.default is p.empty and p.kind not in kinds]
    takes_any_number = any(p.kind == p.VAR_POSITIONAL for p in parameters)

    def call(*step: Any) -> Any:
        if len(needed) not in (1, 2) or takes_any_number:
            return callback(*step)
        state = state_at(*step)
        if needed == ["intermediate_result"]:
            callback(intermediate_result=state)
        elif len(needed) == 1:
            callback(state.x)
        else:
            return not callback(state.x, state)
        return True

    def on_step(*step: Any) -> Any:
        try:
            return call(*step)
        except StopIteration:
            return False

    return on_step
