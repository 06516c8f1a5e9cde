import math

import numpy as np
import pytest
import scipy.optimize
import scipy.special

import talweg

X = np.linspace(0.1, 4, 40)
Y = 2.5 * np.exp(-1.3 * X) + 0.02 * np.random.default_rng(1).normal(size=X.size)
SIGMA = 0.01 + X / 100
TIGHT = {"ftol": 1e-15, "xtol": 1e-15, "gtol": 1e-15}


def decay(x, a, b):
    return a * np.exp(-b * x)


def opaque_decay(x, a, b):
    return np.array([a * math.exp(-b * each) for each in x])


def decay_slopes(x, a, b):
    return np.transpose([np.exp(-b * x), -a * x * np.exp(-b * x)])


@pytest.mark.parametrize("function", [decay, opaque_decay])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sigma": SIGMA},
        {"sigma": SIGMA, "absolute_sigma": True},
        {"absolute_sigma": True},
        {"sigma": np.where(X > 3, np.inf, -SIGMA)},
        {"sigma": np.diag(SIGMA**2) + 1e-4},
        {"sigma": np.diag(SIGMA**2) + 1e-4, "absolute_sigma": True, "jac": decay_slopes},
        {"bounds": (0, [2, 5])},
        {"jac": decay_slopes},
        {"jac": lambda *given: decay_slopes(*given).T, "col_deriv": True},
    ],
)
def test_answers_are_scipys(function, options):
    expected = scipy.optimize.curve_fit(decay, X, Y, [1, 1], **options, **TIGHT)
    popt, pcov = talweg.curve_fit(function, X, Y, [1, 1], **options)
    assert popt == pytest.approx(expected[0], rel=1e-6)
    assert pcov == pytest.approx(expected[1], rel=1e-4)


@pytest.mark.parametrize("function", [decay, opaque_decay])
@pytest.mark.parametrize("loss", ["soft_l1", "huber", "cauchy", "arctan"])
def test_losses_are_scipys(function, loss):
    options = {"loss": loss, "f_scale": 0.02, "method": "trf"}
    expected = scipy.optimize.curve_fit(decay, X, Y, [2, 1], **options, **TIGHT)[0]
    popt = talweg.curve_fit(function, X, Y, [2, 1], **options)[0]
    assert popt == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("wrap", [lambda a: a, float])
def test_with_bounds_undetermined_parameters_get_the_pseudo_inverse(wrap):
    def function(x, a, b, c):
        return (wrap(a) + b) * x + c

    _, pcov = talweg.curve_fit(function, X, Y, [1, 1, 1], bounds=(-9, 9), absolute_sigma=True)
    jacobian = np.transpose([X, X, X**0])
    assert pcov == pytest.approx(np.linalg.pinv(jacobian.T @ jacobian), rel=1e-5)


@pytest.mark.parametrize("function", [decay, opaque_decay])
def test_there_may_be_fewer_points_than_parameters(function):
    with pytest.warns(scipy.optimize.OptimizeWarning):
        popt, pcov = talweg.curve_fit(function, [1.0], [2.0], method="trf")
    assert decay(1, *popt) == pytest.approx(2)
    assert np.isinf(pcov).all()


def test_one_ydata_stands_for_all_points():
    def misfit(x, a, b):
        return decay(x, a, b) - Y

    expected = scipy.optimize.curve_fit(decay, X, Y, **TIGHT)
    popt, pcov = talweg.curve_fit(misfit, X, 0)
    assert popt == pytest.approx(expected[0], rel=1e-6)
    assert pcov == pytest.approx(expected[1], rel=1e-4)


def test_nfev_counts_the_calls_of_a_function_that_is_not_traced():
    calls = []

    def counted(x, a, b):
        calls.append(float(a))
        return decay(x, a, b)

    details = talweg.curve_fit(counted, X, Y, full_output=True)[2]
    assert details["nfev"] == len(calls) - 1  # The last call is for fvec.


def aliased(x, a, b):
    line = same = a * x
    same += b
    return line


@pytest.mark.parametrize(
    ("function", "way"),
    [
        (lambda x, a, b: np.where(x > 1, a * scipy.special.erf(b * x), a * x**b), "traced"),
        (lambda x, a, b: np.polyval([a, b], x) * SIGMA, "traced"),
        (lambda x, a, b: a * (x - x.mean()) + b, "finite differences"),
        (lambda x, a, b: a * x + b if a > 0 else b * x, "finite differences"),
        (lambda x, a, b: a * ((x > 1) + (x > 2)) + b, "traced"),
        (aliased, "traced"),
        # This traces without complaint, but as another model than the real one.
        (lambda x, a, b: a * x + b * (1 if isinstance(b, float) else 2), "finite differences"),
    ],
)
def test_the_real_function_is_always_the_one_fitted(function, way):
    popt, _, details, _, _ = talweg.curve_fit(function, X, function(X, 2.0, 0.5), full_output=True)
    assert details["derivatives"] == way
    assert popt == pytest.approx([2, 0.5])


@pytest.mark.parametrize(
    "function",
    [
        lambda x, a, b: a * np.sinc(b * x) + np.i0(b * x),
        lambda x, a, b: a * np.floor(x) + b * np.ceil(3 * x) + x // 0.7,
        lambda x, a, b: a * (x % -0.7) + (b - x) % 100,
        lambda x, a, b: a * scipy.special.erfcx(b * x) + scipy.special.dawsn(b * x),
        lambda x, a, b: a * scipy.special.log_ndtr(b * (x - 2)),
        lambda x, a, b: a * scipy.special.gamma(b + x),
        lambda x, a, b: a * scipy.special.j0(b * x) + scipy.special.j1(b * x),
        lambda x, a, b: a * scipy.special.i0(b * x) + scipy.special.i1(b * x),
        lambda x, a, b: a * scipy.special.lambertw(b * x).real,
        lambda x, a, b: scipy.special.voigt_profile(x, a, b),
        lambda x, a, b: scipy.special.voigt_profile(x - a, 0, b),
        lambda x, a, b: np.real(scipy.special.wofz((x - 1 + 1j * b) / a / np.sqrt(2))),
        lambda x, a, b: (-(1 - 2j) * scipy.special.wofz(a * 1j - b * x)).imag,
    ],
)
def test_special_functions_are_traced_with_their_own_meaning(function):
    y = function(X, 2.0, 0.5)
    popt, _, details, _, _ = talweg.curve_fit(function, X, y, p0=[1.9, 0.55], full_output=True)
    assert details["derivatives"] == "traced"
    assert popt == pytest.approx([2, 0.5])


def test_captured_values_are_read_afresh():
    power = [1]

    def model(x, a):
        return a * x ** power[0]

    assert talweg.curve_fit(model, X, 3 * X)[0] == pytest.approx([3])
    power[0] = 2
    assert talweg.curve_fit(model, X, 3 * X**2)[0] == pytest.approx([3])


def test_several_predictors_need_no_start():
    def spot(xy, height, center):
        x, y = xy
        return (height * np.exp(-((x - center) ** 2) - y**2)).ravel()

    grid = np.meshgrid(np.linspace(500, 540, 60), np.linspace(-2, 2, 9))
    assert talweg.curve_fit(spot, grid, spot(grid, 7, 531))[0] == pytest.approx([7, 531])


def test_failures_are_scipys():
    gappy = np.where(X > 3, np.nan, Y)
    with pytest.raises(ValueError, match="infs or NaNs"):
        talweg.curve_fit(decay, X, gappy)
    assert talweg.curve_fit(decay, X, gappy, nan_policy="omit")[0] == pytest.approx(
        [2.5, 1.3], 0.03
    )
    with pytest.raises(ValueError, match="`sigma` has missing values"):
        talweg.curve_fit(decay, X, Y, sigma=np.ma.masked_greater(SIGMA, 0.04))
    with pytest.raises(ValueError, match="not finite"):
        talweg.curve_fit(decay, X, gappy, check_finite=False)
    with pytest.raises(ValueError, match="`sigma` must be positive definite"):
        talweg.curve_fit(decay, X, Y, sigma=-np.diag(SIGMA))
    with pytest.raises(ValueError, match="the Jacobian must have a row for each point"):
        talweg.curve_fit(opaque_decay, X, Y, jac=lambda *given: decay_slopes(*given).T)
    with pytest.raises(RuntimeError, match=r"Optimal parameters not found.*maxfev"):
        talweg.curve_fit(decay, X, Y, [9, 9], maxfev=1)
    with pytest.raises(ValueError, match="another p0"):
        talweg.curve_fit(lambda x, a: np.log(-a * x), X, Y, [1])
    with pytest.raises(ValueError, match="f_scale must be"):
        talweg.curve_fit(decay, X, Y, loss="huber", f_scale=-1)
    with pytest.warns(scipy.optimize.OptimizeWarning):
        assert np.isinf(talweg.curve_fit(lambda x, a, b: a * b * x, X, Y)[1]).all()


@pytest.mark.parametrize("function", [decay, opaque_decay])
@pytest.mark.parametrize("loss", ["linear", "soft_l1", "cauchy"])
def test_fvec_is_weighted_but_not_changed_by_the_loss(function, loss):
    popt, _, details, _, _ = talweg.curve_fit(
        function, X, Y, [2, 1], SIGMA, loss=loss, f_scale=0.3, full_output=True
    )
    assert details["fvec"] == pytest.approx((decay(X, *popt) - Y) / SIGMA)


def test_a_sigma_of_zero_is_named():
    with pytest.raises(ValueError, match="`sigma` is 0 at index 1"):
        talweg.curve_fit(lambda x, a: a * x, [1, 2, 3], [2, 4, 7], sigma=[1, 0, 1])
