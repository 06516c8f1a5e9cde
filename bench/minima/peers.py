"""SciPy's and NLopt's solvers, at their defaults and tuned."""

import math
from functools import partial
from typing import Any

import nlopt  # type: ignore[import-not-found]
from scipy import optimize

from harness import Array
from minima.attempt import Peer, Task

LOCAL_BUDGET = 10_000
GLOBAL_BUDGET = 20_000


def scipy_local(method: str, derivatives: int, task: Task, **options: float) -> tuple[Array, bool]:
    """BFGS and trust-exact take no bounds, so they give way to L-BFGS-B where there are some."""
    if task.bounded and method != "L-BFGS-B":
        return LOCAL["L-BFGS-B, tuned" if options else "L-BFGS-B, default"](task)
    try:
        result = optimize.minimize(
            task.value,
            task.start,
            method=method,
            jac=task.gradient if derivatives >= 1 else None,
            hess=task.hessian if derivatives >= 2 else None,
            bounds=task.box if task.bounded else None,
            options=options,
        )
    except (ValueError, UnboundLocalError):  # trust-exact raises these on some Hessians.
        return task.start, False
    return result.x, bool(result.success)


def nlopt_run(solver: Any, task: Task, budget: int) -> tuple[Array, bool]:  # noqa: ANN401
    """NLopt raises instead of returning a point when it gives up, so the best one is kept here."""
    best_value, best_point = math.inf, task.start

    def objective(x: Array, gradient: Array) -> float:
        nonlocal best_value, best_point
        value = task.value(x)
        if gradient.size:
            gradient[:] = task.gradient(x)
        if value < best_value:
            best_value, best_point = value, x.copy()
        return value

    low, high = zip(*task.box, strict=True)
    solver.set_min_objective(objective)
    solver.set_lower_bounds(low)
    solver.set_upper_bounds(high)
    solver.set_maxeval(budget)
    try:
        solver.optimize(task.start)
    except (nlopt.RoundoffLimited, nlopt.runtime_error):
        return best_point, False
    return best_point, solver.last_optimize_result() != nlopt.MAXEVAL_REACHED


def nlopt_lbfgs(task: Task, tolerance: float) -> tuple[Array, bool]:
    solver = nlopt.opt(nlopt.LD_LBFGS, len(task.start))
    solver.set_xtol_rel(tolerance)
    if tolerance:
        solver.set_param("tolg", 1e-12)
    return nlopt_run(solver, task, LOCAL_BUDGET)


def nlopt_crs(task: Task) -> tuple[Array, bool]:
    nlopt.srand(task.seed)
    solver = nlopt.opt(nlopt.GN_CRS2_LM, len(task.start))
    solver.set_ftol_abs(1e-12)
    return nlopt_run(solver, task, GLOBAL_BUDGET)


def dual_annealing(task: Task, tuned: bool) -> tuple[Array, bool]:
    options: dict[str, Any] = {}
    if tuned:
        local = {"method": "L-BFGS-B", "jac": task.gradient, "bounds": task.box, "tol": 1e-12}
        options = {"minimizer_kwargs": local, "maxiter": GLOBAL_BUDGET, "maxfun": GLOBAL_BUDGET}
    result = optimize.dual_annealing(task.value, task.box, x0=task.start, rng=task.seed, **options)
    return result.x, bool(result.success)


def differential_evolution(task: Task, tuned: bool) -> tuple[Array, bool]:
    options: dict[str, Any] = {}
    if tuned:
        generations = GLOBAL_BUDGET // (10 * len(task.start))
        options = {"strategy": "rand1bin", "popsize": 10, "maxiter": generations, "atol": 1e-6}
        options["tol"] = 0
    result = optimize.differential_evolution(
        task.value, task.box, x0=task.start, rng=task.seed, **options
    )
    return result.x, bool(result.success)


LOCAL: dict[str, Peer] = {
    "BFGS, default": partial(scipy_local, "BFGS", 0),
    "BFGS, tuned": partial(scipy_local, "BFGS", 1, gtol=1e-10, maxiter=LOCAL_BUDGET),
    "L-BFGS-B, default": partial(scipy_local, "L-BFGS-B", 0),
    "L-BFGS-B, tuned": partial(
        scipy_local, "L-BFGS-B", 1, gtol=1e-10, ftol=0, maxcor=30, maxls=50, maxfun=LOCAL_BUDGET
    ),
    "trust-exact, default": partial(scipy_local, "trust-exact", 2),
    "trust-exact, tuned": partial(
        scipy_local, "trust-exact", 2, gtol=1e-10, max_trust_radius=1e12, maxiter=LOCAL_BUDGET
    ),
    "NLopt LBFGS, default": partial(nlopt_lbfgs, tolerance=0),
    "NLopt LBFGS, tuned": partial(nlopt_lbfgs, tolerance=1e-14),
}

GLOBAL: dict[str, Peer] = {
    "dual_annealing, default": partial(dual_annealing, tuned=False),
    "dual_annealing, tuned": partial(dual_annealing, tuned=True),
    "differential_evolution, default": partial(differential_evolution, tuned=False),
    "differential_evolution, tuned": partial(differential_evolution, tuned=True),
    "NLopt CRS2": nlopt_crs,
}
