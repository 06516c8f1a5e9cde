import math
import zlib

import numpy as np
import pytest
import scipy.optimize
import scipy.special

import talweg


def valley(x):
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def opaque_valley(x):
    return float(valley(x))


def test_each_kind_of_function_reaches_the_minimum():
    ways = {
        "traced": talweg.minimize(valley, [-1.2, 1]),
        "finite differences": talweg.minimize(opaque_valley, [-1.2, 1]),
        "supplied": talweg.minimize(opaque_valley, [-1.2, 1], jac=scipy.optimize.rosen_der),
        "exact": talweg.minimize("100*(y - x^2)^2 + (1 - x)^2"),
    }
    for way, result in ways.items():
        assert (result.derivatives, result.status) == (way, "converged")
        assert result.x == pytest.approx([1, 1], abs=1e-6)


def test_shapes_names_and_bounds():
    target = np.arange(6.0).reshape(2, 3)
    assert talweg.minimize(
        lambda w: ((w - target) ** 2).sum(), np.zeros((2, 3))
    ).x == pytest.approx(target)
    for hypot in (np.hypot, math.hypot):
        result = talweg.minimize(
            lambda u, v, f=hypot: f(u - 3, v) ** 2, {"u": 0, "v": 1}, bounds={"u": (None, 2)}
        )
        assert (result["u"], result.at_bound) == (2, ["u"])


def test_an_exception_arrives_unchanged():
    error = LookupError("mine")

    def fail(*_):
        raise error

    for run in (lambda: talweg.minimize(fail, [1]), lambda: talweg.minimize("x^4", callback=fail)):
        with pytest.raises(LookupError) as caught:
            run()
        assert caught.value is error


def test_scipy_can_use_it_as_a_method():
    result = scipy.optimize.minimize(
        valley, [0, 0], method=talweg.scipy_method, bounds=[(None, 0.5), (None, None)]
    )
    assert result.success
    assert result.x == pytest.approx([0.5, 0.25])


@pytest.mark.parametrize("exp", [np.exp, math.exp])
def test_derivatives(exp):
    def f(x):
        return x[0] ** 2 * exp(x[1])

    assert talweg.derivative(exp, [0, 1]) == pytest.approx([1, math.e], rel=1e-10)
    assert talweg.gradient(f, [3, 0]) == pytest.approx([6, 9], rel=1e-10)
    assert talweg.hessian(f, [3, 0]) == pytest.approx(np.array([[2, 6], [6, 9]]), rel=1e-6)
    assert talweg.jacobian(lambda x: [f(x), x[1], 7], [3, 0]) == pytest.approx(
        np.array([[6, 9], [0, 1], [0, 0]])
    )
    assert list(talweg.gradient("x*y^2", {"y": 3, "x": 2})) == [12, 9]


def jitter(x):
    """In [-1, 1], and the same at the same point."""
    return zlib.crc32(np.asarray(x, float).tobytes()) / 2**31 - 1


def classes(rows=300):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 4))
    return x, np.argmax(x @ rng.normal(size=(4, 3)) + rng.gumbel(size=(rows, 3)), axis=1)


def cross_entropy(p, x, labels):
    scores = x @ p["W"] + p["b"]
    fit = np.mean(scipy.special.logsumexp(scores, axis=1) - scores[np.arange(len(x)), labels])
    return fit + 1e-2 * (np.sum(p["W"] ** 2) + np.sum(p["b"] ** 2))


WEIGHTS = {"W": np.zeros((4, 3)), "b": np.zeros(3)}


def test_variables_may_be_dicts_and_lists_of_arrays():
    result = talweg.minimize(cross_entropy, WEIGHTS, args=classes())
    assert (result.status, result.derivatives) == ("converged", "traced")
    assert result.nfev < 60
    assert result["W"].shape == result.jac["W"].shape == (4, 3)
    assert result["b[2]"] == result.x["b"][2]
    assert np.abs(result.jac["W"]).max() < 1e-8

    slopes = talweg.gradient(
        lambda p: np.sum(p[0] ** 2) * p[1]["scale"], [np.ones((2, 2)), {"scale": 3}]
    )
    assert (slopes[0].tolist(), slopes[1]) == ([[6, 6], [6, 6]], {"scale": 4})
    named = talweg.minimize(
        lambda w, b: np.sum((w - 2) ** 2) + (b - 2) ** 2,
        {"w": [0, 0], "b": 0},
        bounds={"w": (None, [1, 3])},
    )
    assert [*named.x["w"], named.x["b"]] == pytest.approx([1, 2, 2])


@pytest.mark.parametrize("method", ["gd", "momentum", "nesterov", "adam"])
@pytest.mark.parametrize("rate", [0.02, None])
def test_batches_of_rows_train_a_classifier(method, rate):
    data, sizes = classes(), set()

    def loss(p, x, labels):
        sizes.add(len(x))
        return cross_entropy(p, x, labels)

    best = talweg.minimize(cross_entropy, WEIGHTS, args=data).fun
    result = talweg.minimize(loss, WEIGHTS, data, method, batch=32, rate=rate, steps=60)
    assert sizes == {300, 32, 12}
    assert result.fun == pytest.approx(best, abs=0.01)


def test_a_batch_needs_rows():
    with pytest.raises(ValueError, match="arrays of rows in args"):
        talweg.minimize(valley, [0, 0], batch=8)


def test_the_result_names_what_stopped_the_trace():
    result = talweg.minimize(lambda x: math.cosh(x[0] - 1), [0])
    assert "float()" in result.trace_stopped_by
    assert f"the trace stopped at {result.trace_stopped_by}" in repr(result)
    with pytest.warns(UserWarning, match="np.fft.fft"):
        talweg.gradient(lambda x: np.fft.fft(x).real[0], np.zeros(101), scheme="exact")


def test_a_trace_may_stop_on_the_way():
    result = talweg.minimize(lambda x: (x[0] - 9) ** 2 if x[0] < 4 else math.pow(x[0] - 9, 2), [0])
    assert (result.derivatives, result.status) == ("finite differences", "converged")
    assert result.x == pytest.approx([9])


def test_a_lasso_ends_on_its_kinks():
    target = np.linspace(-2, 2, 16)
    result = talweg.minimize(lambda x: np.sum((x - target) ** 2 / 2 + abs(x)), np.ones(16))
    assert result.converged
    assert result.x == pytest.approx(np.sign(target) * np.maximum(abs(target) - 1, 0), abs=1e-7)


def test_noise_is_reported_with_the_precision_that_it_allows():
    result = talweg.minimize(lambda x: np.sum((x - [1, 2]) ** 2) + 1e-5 * jitter(x), [0, 0])
    assert result.converged
    assert 3e-6 < result.noise < 1e-4
    assert (abs(result.x - [1, 2]) < list(result.precision.values())).all()
    assert max(result.precision.values()) < 0.05


@pytest.mark.parametrize("function", [valley, opaque_valley])
@pytest.mark.parametrize("calls", [4, 17])
def test_the_budget_of_calls_is_never_passed(function, calls):
    made = []
    result = talweg.minimize(lambda x: made.append(x) or function(x), np.zeros(5), calls=calls)
    assert (result.status, result.reason) == ("step_limit", "out_of_calls")
    assert len(made) == result.nfev <= calls
    assert "calls=" in result.message
    assert result.fun == valley(result.x)


def test_a_function_that_caches_its_last_point():
    last = {}

    def cached(x):
        if not np.array_equal(last.get("x"), x):
            last.update(x=x.copy(), misfit=x - 3)
        return np.append(last["misfit"], x)

    for _ in range(2):
        assert talweg.gradient(lambda x: np.sum(cached(x) ** 2), [1, 1]) == pytest.approx([-2, -2])
    assert talweg.least_squares(cached, [0, 0]).x == pytest.approx([1.5, 1.5])


def test_a_wrong_gradient_is_not_believed():
    result = talweg.minimize(lambda x: np.sum((x - 3) ** 2), [0, 1], jac=lambda x: 2 * (x - [3, 2]))
    assert not result.converged or result.fun < 1e-9


@pytest.mark.parametrize("function", [valley, opaque_valley])
@pytest.mark.parametrize("offset", [1e5, 1e6, 1e7, 1e8])
def test_a_valley_far_from_zero(function, offset):
    for start in np.random.default_rng(0).uniform(-2, 2, (6, 2)):
        result = talweg.minimize(lambda x: function(x - offset), offset + start)
        assert result.fun < 1e-6 or not result.converged


def test_separable_classes_have_no_minimum():
    x = np.random.default_rng(0).normal(size=(300, 3))
    result = talweg.minimize(
        lambda w: np.mean(np.logaddexp(0, -np.sign(x[:, 0]) * (x @ w))), [0] * 3
    )
    assert not result.converged


def test_noise_that_hides_the_slope_near_the_start():
    for rng in map(np.random.default_rng, range(20)):
        result = talweg.minimize(
            lambda x, r=rng: float(np.sum((x - [30, 50]) ** 2)) / 100 + 0.6 * r.normal(), [1, 1]
        )
        assert np.sum((result.x - [30, 50]) ** 2) / 100 < 12


def test_dropout_is_traced_in_batches():
    rng = np.random.default_rng(0)

    def loss(p, x, labels):
        return cross_entropy(p, x * (rng.random(x.shape) > 0.1), labels)

    x, labels = classes()
    result = talweg.minimize(loss, WEIGHTS, (x, list(labels)), "adam", rate=0.05, batch=50, steps=5)
    assert (result.derivatives, result.fun < 0.95 * np.log(3)) == ("traced", True)
