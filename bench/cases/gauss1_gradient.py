"""One value-and-gradient pass of Gauss1 over a million generated rows, against jitted JAX."""

from collections.abc import Iterator

import jax
import jax.numpy as jnp
import numpy as np

import gauss1
import ours
from harness import Array, BenchmarkError, Row, median_time, require_close, speed_row

# Stable, and so slow that no run ends before its step limit.
RATE = 1e-8
FEW_STEPS, MANY_STEPS = 10, 110


def descend(data: dict[str, Array], steps: int) -> tuple[float, ours.Json]:
    solver = {"method": "gd", "rate": RATE, "steps": steps}
    seconds, result = ours.time_fit(gauss1.FORMULA, data, gauss1.START, repeats=7, solver=solver)
    if result["iterations"] != steps:
        raise BenchmarkError(f"our descent stopped early: {result['message']}")
    return seconds, result


def loss(b: jax.Array, x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.mean((gauss1.model(x, *b, exp=jnp.exp) - y) ** 2) / 2


def run() -> Iterator[Row]:
    data = gauss1.generate()
    # The public API has no single pass. The difference of two descents cancels their fixed costs.
    short_seconds, short = descend(data, FEW_STEPS)
    long_seconds, long = descend(data, MANY_STEPS)
    our_seconds = (long_seconds - short_seconds) / (long["evaluations"] - short["evaluations"])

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
    objective = float(value_and_gradient(point, x, y)[0])
    require_close("objective", short["objective"], objective, 1e-11 * objective)
    yield speed_row("Gauss1, value and gradient", our_seconds, "JAX, jitted float64", seconds)
