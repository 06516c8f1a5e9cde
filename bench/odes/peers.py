"""Fits of a system by SciPy alone, and by SciPy on CasADi's CVODES with its sensitivities."""

from collections.abc import Callable

import casadi
import numpy as np
from scipy.optimize import least_squares

from harness import Array
from odes.problems import Functions, Problem, ScipyModel

Fit = Callable[[], Array]


def solved(
    residuals: Callable[[Array], Array], start: Array, tolerance: float, **more: object
) -> Array:
    """The variables are shares of the start, so that their units do not matter."""
    options = {"method": "lm", "ftol": tolerance, "xtol": tolerance} | more
    return np.asarray(least_squares(residuals, np.ones_like(start), **options).x * start)


def scipy_fit(
    problem: Problem, start: Array, method: str, step_share: float, tolerance: float
) -> Fit:
    """The step of its differences is `step_share` times the root of the tolerance."""
    model = ScipyModel(problem.system, method, tolerance, problem.sizes)

    def residuals(shares: Array) -> Array:
        return np.ravel(model.curves(shares * start) - problem.responses)

    return lambda: solved(residuals, start, tolerance, diff_step=step_share * np.sqrt(tolerance))


def casadi_residuals(
    problem: Problem, start: Array, method: str, tolerance: float
) -> tuple[casadi.Function, casadi.Function]:
    """Functions from the shares to the residuals, and to their Jacobian."""
    system = problem.system
    functions = Functions(system, {"sin": casadi.sin, "choose": casadi.if_else})
    sizes = casadi.DM(problem.sizes)
    time = casadi.SX.sym("t")
    scaled = casadi.SX.sym("y", len(system.states))
    inputs = casadi.SX.sym("p", len(start) + 1)
    *shares, dose = casadi.vertsplit(inputs)
    parameters = [share * size for share, size in zip(shares, start, strict=True)]
    arguments = time, casadi.vertsplit(scaled * sizes), parameters, dose
    rates = casadi.vertcat(*functions.rates(*arguments)) / sizes
    initial = casadi.Function(
        "initial", [inputs], [casadi.vertcat(*functions.initial(*arguments)) / sizes]
    )
    observed = casadi.Function(
        "observed", [scaled, inputs], [casadi.vertcat(*functions.observed(*arguments))]
    )
    options = {"reltol": tolerance, "abstol": tolerance, "linear_multistep_method": method}
    options |= {"nonlinear_solver_iteration": "functional" if method == "adams" else "newton"}
    options |= {"linear_solver": "qr", "enable_reverse": False, "disable_internal_warnings": True}
    options |= {"show_eval_warnings": False}
    equations = {"t": time, "x": scaled, "p": inputs, "ode": rates}
    integrator = casadi.integrator("cvodes", "cvodes", equations, 0, system.times, options)

    variables = casadi.MX.sym("shares", len(start))
    curves = []
    for one_dose in system.doses:
        given = casadi.vertcat(variables, one_dose)
        curves.append(observed(integrator(x0=initial(given), p=given)["xf"], given))
    residuals = casadi.vec((casadi.horzcat(*curves) - problem.responses).T)
    values = casadi.Function("values", [variables], [residuals])
    return values, casadi.Function("slopes", [variables], [casadi.jacobian(residuals, variables)])


def casadi_fit(problem: Problem, start: Array, method: str, tolerance: float) -> Fit:
    """Building its functions is not part of the fit."""
    values, slopes = casadi_residuals(problem, start, method, tolerance)
    return lambda: solved(
        lambda shares: values(shares).full().ravel(),
        start,
        tolerance,
        jac=lambda shares: slopes(shares).full(),
    )
