"""One value-and-gradient pass of Gauss1 over a million generated rows, against JAX and SIMD."""

from collections.abc import Iterator

import jax
import jax.numpy as jnp
import numpy as np

import gauss1
import ours
from goals import faster_row, within_row
from harness import Row, median_time, require_close

TASK = "Gauss1, 10^6 rows, one gradient"

# Stable, and so slow that no run ends before its step limit.
RATE = 1e-8
FEW_STEPS, MANY_STEPS = 10, 110


def loss(b: jax.Array, x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.mean((gauss1.model(x, *b, exp=jnp.exp) - y) ** 2) / 2


def run() -> Iterator[Row]:
    data = gauss1.generate()
    mine, short = ours.time_descent_step(
        gauss1.FORMULA, data, gauss1.START, rate=RATE, steps=(FEW_STEPS, MANY_STEPS), repeats=7
    )

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_platforms", "cpu")
    value_and_gradient = jax.jit(jax.value_and_grad(loss))
    start = gauss1.as_vector(gauss1.START)
    b, x, y = (jnp.asarray(array) for array in (start, data["x"], data["y"]))
    seconds, _ = median_time(lambda: jax.block_until_ready(value_and_gradient(b, x, y)), repeats=51)

    # The same descent with JAX's gradient must move each parameter by the same amount.
    point = start
    for _ in range(FEW_STEPS):
        point = point - RATE * np.asarray(value_and_gradient(point, x, y)[1])
    tolerance = 1e-9 * np.abs(point - start) + FEW_STEPS * np.spacing(start)
    require_close("parameters", gauss1.as_vector(short["parameters"]), point, tolerance)
    objective, gradient = map(np.asarray, value_and_gradient(point, x, y))
    require_close("objective", short["objective"], objective, 1e-11 * objective)
    yield faster_row(TASK, mine, "JAX, jitted float64", seconds, goal=10)

    if ours.has_peer("gradient_fused"):
        job = {"point": point.tolist()}
        seconds, fused = ours.time_program("gradient_fused", data, job, repeats=201, openmp=True)
        require_close("the loop's objective", fused["objective"], objective, 1e-11 * objective)
        require_close("the loop's gradient", fused["gradient"], gradient, 1e-9 * np.abs(gradient))
        yield within_row(TASK, mine, f"a fused {fused['target']} loop", seconds, goal=1.4)
