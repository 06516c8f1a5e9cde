"""minimize, least_squares and root with SciPy's arguments, against SciPy's own answers."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, sparse

import talweg

T = np.linspace(0, 4, 30)
Y = 2.5 * np.exp(-1.3 * T) + 0.05 * np.sin(40 * T) + 2.0 * (np.arange(30) == 7)


def shifted(x, shift):
    return optimize.rosen(x - shift)


def shifted_slopes(x, shift):
    return optimize.rosen_der(x - shift)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"method": "Nelder-Mead", "options": {"xatol": 1e-9, "fatol": 1e-9, "maxfev": 5000}},
        {"method": "BFGS", "jac": shifted_slopes, "tol": 1e-9},
        {"method": "L-BFGS-B", "jac": "3-point", "bounds": optimize.Bounds(-5, [1.5, 9])},
        {"method": "TNC", "bounds": [(None, 1.5), (0, None)], "options": {"maxfun": 900}},
        {
            "method": "trust-exact",
            "jac": shifted_slopes,
            "hess": lambda x, shift: optimize.rosen_hess(x - shift),
        },
    ],
)
def test_minimize(arguments):
    ours = talweg.minimize(fun=shifted, x0=[0, 0], args=(1,), **arguments)
    theirs = optimize.minimize(fun=shifted, x0=[0, 0], args=(1,), **arguments)
    assert ours.success
    assert ours.x == pytest.approx(theirs.x, abs=1e-3)
    assert ours.fun == ours["fun"] <= theirs.fun + 1e-12
    assert ours.jac == pytest.approx(shifted_slopes(ours.x, 1), abs=1e-5)
    expected = np.linalg.inv(optimize.rosen_hess(ours.x - 1))
    assert ours.hess_inv.todense() == pytest.approx(expected, rel=1e-4)
    assert ours.nfev > ours.nit > 0
    assert (ours.nhev > 0) == ("hess" in arguments)


def test_a_function_may_return_its_gradient_and_index_a_single_number():
    result = talweg.minimize(lambda x: ((x[0] - 3) ** 2, 2 * (x - 3)), 0, jac=True)
    assert (result.derivatives, list(result.x)) == ("supplied", [pytest.approx(3)])


def test_each_form_of_callback():
    points, states = [], []

    def stop_at_the_third(intermediate_result):
        states.append(intermediate_result)
        if len(states) == 3:
            raise StopIteration

    whole = talweg.minimize(optimize.rosen, [0, 0], callback=points.append)
    assert len(points) == whole.nit
    assert list(points[-1]) == list(whole.x)
    stopped = talweg.minimize(optimize.rosen, [0, 0], callback=stop_at_the_third)
    assert (stopped.status, stopped.fun) == ("interrupted", states[-1].fun)
    assert (
        talweg.minimize(optimize.rosen, [0, 0], callback=lambda x, state: state.nit == 2).nit == 2
    )


def test_options_limit_the_run_or_else_are_named():
    assert talweg.minimize(optimize.rosen, [0, 0], options={"maxiter": 3}).nit == 3
    with pytest.warns(optimize.OptimizeWarning, match="max_iter"):
        result = optimize.minimize(
            optimize.rosen, [0, 0], method=talweg.scipy_method, options={"max_iter": 1, "gtol": 1}
        )
    assert result.x == pytest.approx([1, 1])


def misfit(p, t, *, y):
    return p[0] * np.exp(-p[1] * t) - y


def opaque_misfit(p, t, *, y):
    return misfit(np.asarray(p, float), t, y=y)


def misfit_slopes(p, t, *, y):
    return sparse.csr_array(np.stack([np.exp(-p[1] * t), -p[0] * t * np.exp(-p[1] * t)], axis=1))


@pytest.mark.parametrize(
    ("function", "way", "arguments"),
    [
        (misfit, "traced", {"method": "lm"}),
        (opaque_misfit, "finite differences", {"bounds": ([0, 0], [9, 0.5])}),
        (misfit, "supplied", {"jac": misfit_slopes}),
        *[
            (misfit, "traced", {"loss": loss, "f_scale": 0.3})
            for loss in ("soft_l1", "huber", "cauchy", "arctan")
        ],
    ],
)
def test_least_squares(function, way, arguments):
    given = {"x0": [2, 0.4], "args": (T,), "kwargs": {"y": Y}, "ftol": 1e-14, **arguments}
    ours, theirs = (
        talweg.least_squares(function, **given),
        optimize.least_squares(function, **given),
    )
    assert (ours.success, ours.derivatives) == (True, way)
    for name in ("x", "cost", "fun", "grad", "active_mask", "optimality"):
        assert ours[name] == pytest.approx(theirs[name], abs=1e-5), name
    assert ours.jac == pytest.approx(misfit_slopes(ours.x, T, y=Y).toarray(), abs=1e-8)


def circle_and_line(v, radius):
    return [v[0] ** 2 + v[1] ** 2 - radius**2, v[0] - v[1] - 1]


def test_root():
    result = talweg.root(circle_and_line, [1, 1], args=(5,))
    assert (result.success, result.reason, list(result.x)) == (True, "root", [4, pytest.approx(3)])
    assert list(result.fun) == circle_and_line(result.x, 5)
    assert talweg.root(lambda x: (x**3, np.diag(3 * x**2)), 1, jac=True).success

    missed = talweg.root(circle_and_line, [1, 1], args=(0.5,))
    assert (missed.success, missed.status) == (False, "infeasible")
    assert "infeasible: " in repr(missed)
    assert not talweg.root(lambda x: x**2 + 1e-12, 1).success
    assert not talweg.root(lambda x: np.exp(-x), 1).success
    assert not talweg.root(lambda x: [x[0] - 1.7e9, x[0] - 1.7e9 - 10], 1.7e9).success
    assert not talweg.root(lambda x: 1e9 * abs(x) + 1, 1).success


def test_a_root_needs_no_hessian():
    def chain(x):
        padded = np.pad(x, 1)
        return (3 - x) * x + 1 - padded[:-2] - 2 * padded[2:]

    result = talweg.root(chain, np.random.default_rng(0).normal(-1, 0.1, 60))
    assert result.success
    assert result.njev < 20


def test_a_wall_in_the_residuals_is_an_edge():
    result = talweg.least_squares(
        lambda p: np.full(30, 1e10) if p[1] > 0.3 else opaque_misfit(p, T, y=Y), [1, 0.1]
    )
    assert result.reason == "domain_edge"


def test_curve_fit_through_noise():
    def solved(t, amount, rate, **tolerances):
        return integrate.odeint(lambda c, _: -rate * c * c, amount, t, **tolerances)[:, 0]

    def exact(t, amount, rate):
        return amount / (1 + amount * rate * t)

    best, covariance = optimize.curve_fit(exact, T, Y, ftol=1e-14)
    for noisy in (solved, lambda *given: exact(*given).astype("f4")):
        found, spread = talweg.curve_fit(noisy, T, Y, [1, 1])
        assert found == pytest.approx(best, rel=1e-3)
        assert spread == pytest.approx(covariance, rel=1e-2)


def test_a_narrow_peak_far_from_zero():
    days = 2_460_000 + np.linspace(0, 1, 60)

    def peak(t, height, centre, width):
        return height * np.exp(-(((t - float(centre)) / width) ** 2))

    values = peak(days, 2, 2_460_000.5, 0.1) + 0.01 * np.sin(50 * np.arange(60))
    found, spread = talweg.curve_fit(peak, days, values, [1, 2_460_000.45, 0.15])
    near_zero, expected = optimize.curve_fit(peak, days - 2_460_000, values, [2, 0.5, 0.1])
    assert found - [0, 2_460_000, 0] == pytest.approx(near_zero, rel=1e-6)
    assert np.diag(spread) == pytest.approx(np.diag(expected), rel=1e-2)


def test_series_that_align_are_not_traced_by_position():
    x, z = pd.Series(T), pd.Series(np.cos(3 * T)).sample(frac=1, random_state=0)
    assert talweg.curve_fit(lambda x, a, b: a * x + b * z, x, 2 * x + 3 * z)[0] == pytest.approx(
        [2, 3]
    )


def opaque_reaction_and_diffusion(u):
    """u'' + u^3 = 0 on a square grid. From ones, the squares have a minimum that is no root."""
    side = int(np.sqrt(u.size))
    padded = np.zeros((side + 2, side + 2))
    padded[1:-1, 1:-1] = inner = u.reshape(side, side)
    around = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
    return (around - 4 * inner + inner**3).ravel()


def test_a_singular_jacobian_without_a_root_takes_calls_in_proportion():
    found = talweg.root(opaque_reaction_and_diffusion, np.ones(100))
    assert (found.derivatives, found.status) == ("finite differences", "infeasible")
    assert found.nfev < 100 * 100


def test_a_root_at_zero_is_not_followed_to_underflow():
    found = talweg.root(opaque_reaction_and_diffusion, np.full(25, 0.1))
    assert found.success
    assert abs(found.x).max() < 1e-15
    assert found.nit < 10


def opaque(function):
    return lambda p: function([float(value) for value in p])


TIMES = np.linspace(0.1, 2, 12)


@pytest.mark.parametrize("wrap", [opaque, lambda function: function])
@pytest.mark.parametrize("size", [1e-22, 1e-40])
def test_a_function_fits_data_far_smaller_than_its_start(wrap, size):
    t = TIMES
    line = talweg.least_squares(wrap(lambda p: p[0] * t + p[1] - size * (3 * t + 2)), [0.7, 1])
    assert line.success
    assert line.x / size == pytest.approx([3, 2])
    y = 3 * size * np.exp(-1.3 * t)
    decay = talweg.least_squares(wrap(lambda p: p[0] * np.exp(-p[1] * t) - y), [1, 1])
    assert decay.success
    assert decay.x / [size, 1] == pytest.approx([3, 1.3])


def test_an_inflection_with_a_singular_jacobian_is_passed():
    found = talweg.root(opaque(lambda p: [(p[0] + p[1] - 2) ** 3 + 1, p[0] - p[1]]), [2, 0])
    assert found.x == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize("start", [[10, 1], [100, 1], [10, 10], [50, 5], [1000, 1]])
def test_a_runaway_by_differences_is_no_minimum(start):
    t = TIMES
    saturating = opaque(lambda p: p[0] * t / (p[1] + t) - (2 * t + 0.1 * t * t))
    found = talweg.least_squares(saturating, start)
    assert found.status == "unbounded"


@pytest.mark.parametrize(
    ("equations", "start"),
    [
        (lambda p: (1e18 * p) ** 2 + 4, [1]),
        (lambda p: [1e12 * p[0] + p[1] - 1, 1e12 * p[0] + p[1] - 3], [0, 0]),
        (lambda p: [p[0] - p[1] - 0.001, p[0] - p[1] - 0.02], [1.7e9, 1.7e9]),
    ],
)
def test_large_terms_do_not_make_a_root(equations, start):
    assert not talweg.root(equations, start).success
