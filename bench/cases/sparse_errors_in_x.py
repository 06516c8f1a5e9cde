"""A generated decay with errors in both columns, against ODRPACK."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from odrpack import OdrResult, odr_fit

from goals import faster_row
from harness import Array, BenchmarkError, Row, median_time, power_of_ten, require_close
from our_package import talweg

ROWS = 100_000
MODEL = "y ~ a*exp(-b*x) + c"
START = {"a": 4.0, "b": 0.9, "c": 1.2}
TOLERANCES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8, 1e-10)


def generate(rows: int) -> dict[str, Array]:
    random = np.random.default_rng(0)
    x = np.linspace(0, 6, rows)
    sx, sy = random.uniform(0.02, 0.08, (2, rows))
    y = random.normal(5 * np.exp(-0.7 * x) + 1, sy)
    return {"x": random.normal(x, sx), "y": y, "sx": sx, "sy": sy}


def fit(columns: dict[str, Array]) -> talweg.FitResult:
    return talweg.fit(MODEL, columns, START, sigma="sy", sigma_x="sx")


def by_parameters(x: Array, beta: Array) -> Array:
    decay = np.exp(-beta[1] * x)
    return np.stack([decay, -beta[0] * x * decay, np.ones_like(x)])


def peer_fit(columns: dict[str, Array], tolerance: float) -> OdrResult:
    return odr_fit(
        lambda x, beta: beta[0] * np.exp(-beta[1] * x) + beta[2],
        columns["x"],
        columns["y"],
        np.array(list(START.values())),
        weight_x=columns["sx"] ** -2,
        weight_y=columns["sy"] ** -2,
        jac_beta=by_parameters,
        jac_x=lambda x, beta: -beta[0] * beta[1] * np.exp(-beta[1] * x),
        sstol=tolerance,
    )


def run() -> Iterator[Row]:
    columns = generate(ROWS)
    seconds, result = median_time(partial(fit, columns), 15)
    reference = peer_fit(columns, TOLERANCES[-1])
    allowed = reference.sd_beta / 100
    require_close("the parameters", result.x, reference.beta, allowed)
    errors = np.array(list(result.stderr.values()), float)
    require_close("their errors", errors, reference.sd_beta, allowed / 10)
    for tolerance in TOLERANCES:
        if (abs(peer_fit(columns, tolerance).beta - reference.beta) <= allowed).all():
            theirs, _ = median_time(partial(peer_fit, columns, tolerance), 5)
            task = f"A decay with errors in x, {power_of_ten(ROWS)} rows"
            yield faster_row(task, seconds, "ODRPACK95, analytic derivatives", theirs, goal=10)
            return
    raise BenchmarkError("ODRPACK did not repeat its own answer")
