"""Optimistix in float64 as a timer, with compilation left out."""

import jax
import jax.numpy as jnp
import lineax  # type: ignore[import-not-found]
import numpy as np
import optimistix  # type: ignore[import-not-found]

from fits.accuracy import Timer
from fits.problem import Problem
from fits.shapes import NOISE
from harness import Array, median_time

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")


def compiled(problem: Problem, method: str) -> Timer:
    """`method` names one of Optimistix's least-squares solvers."""
    cholesky = lineax.Normal(lineax.Cholesky())  # Faster than the default, QR.

    def residuals(parameters: jax.Array, data: tuple[jax.Array, jax.Array]) -> jax.Array:
        x, y = data
        return problem.model.function(x, *parameters, xp=jnp) - y

    def solve(start: jax.Array, data: tuple[jax.Array, jax.Array], atol: float) -> jax.Array:
        solver = getattr(optimistix, method)(
            rtol=0, atol=atol, norm=optimistix.rms_norm, linear_solver=cholesky
        )
        return optimistix.least_squares(residuals, solver, start, data, throw=False).value

    jitted = jax.jit(solve)
    start, data = jnp.asarray(problem.start), (jnp.asarray(problem.x), jnp.asarray(problem.y))

    def timer(slack: float, repeats: int) -> tuple[float, Array]:
        # It stops on the change in the residuals, whose squares add up to about the step's gain.
        atol = NOISE * np.sqrt(slack / len(problem.x))
        return median_time(lambda: np.asarray(jitted(start, data, atol)), repeats)

    return timer
