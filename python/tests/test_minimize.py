import math

import numpy as np
import pytest
import scipy.optimize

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
